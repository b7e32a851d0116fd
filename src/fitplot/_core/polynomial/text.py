"""Polynomials as plain text, and as LaTeX that mathtext can also draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitplot._core.options import check_digits
from fitplot._core.polynomial.fit import chebyshev_nodes
from fitplot._core.polynomial.series import Polynomial, Terms
from fitplot._core.types import Floats

_ALL_DIGITS = 17  # of a float
_IN_MATH = str.maketrans(
    {character: "\\" + character for character in " #$%_{}"}
    | {"\\": r"\backslash{}", "^": r"\wedge{}", "~": r"\sim{}", "*": r"{\ast}"}
    | {character: "{" + character + "}" for character in "-+=<>:/"}
)
_OUT_OF_MATH = str.maketrans({"$": r"\$"})


def format_equation(
    polynomial: Polynomial,
    names: Sequence[str],
    latex: bool,
    digits: int,
    left: str | None = None,
) -> str:
    """Write ``polynomial = 0``, or ``left = polynomial`` if that side has a name."""
    check_digits(digits)
    terms, centres, digits = _faithful_terms(polynomial, digits, left is None)
    variables = [_variable(*axis, latex) for axis in zip(names, centres, strict=True)]
    text = ""
    for power in sorted(terms, key=lambda power: (-sum(power), [-p for p in power])):
        sign = "-" if terms[power] < 0 else "+"
        text += f" {sign} " if text else sign.strip("+")
        number = _number(abs(terms[power]), latex, digits)
        text += _term(number, power, variables, latex)
    text = text or "0"
    if left is None:
        text += " = 0"
    else:
        text = f"{_latex_name(left) if latex else left} = {text}"
    return f"${text}$" if latex else text


def _faithful_terms(
    polynomial: Polynomial, digits: int, is_border: bool
) -> tuple[Terms, Floats, int]:
    """Round the terms so that, evaluated as printed, they give the polynomial back.

    Far from zero, as with years, large terms cancel and rounding is magnified. Then a
    digit or two is added, or else the variables are centred on round numbers.
    """
    limits = polynomial.limits
    points, widths = chebyshev_nodes(limits), np.ptp(limits, axis=1)
    values = polynomial(points)
    if is_border:  # to first order, an error moves it by itself over the slope
        slopes = [
            (polynomial(points + 1e-6 * step) - values) / 1e-6
            for step in np.diag(widths)
        ]
        size = np.abs(values) + np.linalg.norm(slopes, axis=0)
    else:
        size = np.ptp(values) or np.abs(values)
    middles, places = limits.mean(axis=1), -np.floor(np.log10(widths / 2)).astype(int)
    rounded = list(map(round, middles.tolist(), places.tolist()))
    centred = np.where(np.abs(middles) > widths, rounded, 0)
    for centres, most in (0 * centred, digits + 2), (centred, max(digits, _ALL_DIGITS)):
        exact = replace(polynomial, limits=limits - centres[:, None]).terms()
        for shown in range(digits, most + 1):
            terms = {power: float(f"{c:.{shown}g}") for power, c in exact.items()}
            printed = sum(
                c * ((points - centres) ** p).prod(1) for p, c in terms.items()
            )
            if (np.abs(printed - values) <= 10.0 ** (1 - digits) * size).all():
                return terms, centres, shown
    return terms, centres, shown


def _term(
    number: str, power: tuple[int, ...], variables: list[str], latex: bool
) -> str:
    raised = "{}^{{{}}}" if latex else "{}^{}"
    factors = zip(variables, power, strict=True)
    # Set side by side, two names would read as one.
    product = (r" \cdot " if latex else "*").join(
        raised.format(name, p) if p > 1 else name for name, p in factors if p
    )
    if not product or number == "1":
        return product or number
    return number + (r"\," if latex else "*") + product


def _number(size: float, latex: bool, digits: int) -> str:
    rounded = float(f"{size:.{digits}g}")
    text = f"{rounded:.0f}" if 10**digits <= rounded < 1e6 else f"{size:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    if latex and exponent:
        return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}"
    return text


def _variable(name: str, centre: float, latex: bool) -> str:
    text = _latex_name(name) if latex else name
    if centre:
        return f"({text} {'-' if centre > 0 else '+'} {abs(centre):.15g})"
    return text if name.isidentifier() else f"({text})"


def _latex_name(name: str) -> str:
    if len(name) == 1 and name.isascii() and name.isalpha():
        return name
    if name.isascii() and not set(name) & set("&'\"`"):
        return rf"\mathrm{{{name.translate(_IN_MATH)}}}"
    # The math fonts lack these characters, so step out of math mode for the name.
    return r"\!$" + name.translate(_OUT_OF_MATH) + r"$\,"
