"""Recognising a polynomial from its values, and printing it."""

from fitplot._core.polynomial.fit import chebyshev_nodes, recognise_polynomials
from fitplot._core.polynomial.series import Polynomial, Terms
from fitplot._core.polynomial.text import format_equation

__all__ = [
    "Polynomial",
    "Terms",
    "chebyshev_nodes",
    "format_equation",
    "recognise_polynomials",
]
