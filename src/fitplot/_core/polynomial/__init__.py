"""Recognising a polynomial from its values, and printing it."""

from fitplot._core.polynomial.fit import recognise_polynomials
from fitplot._core.polynomial.series import Polynomial, Terms
from fitplot._core.polynomial.text import format_equation

__all__ = ["Polynomial", "Terms", "format_equation", "recognise_polynomials"]
