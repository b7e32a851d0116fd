"""Polynomials as plain text, and as LaTeX that mathtext can also draw."""

from collections.abc import Sequence

from fitplot._core.polynomial.series import Terms

_IN_MATH = str.maketrans(
    {character: "\\" + character for character in " #$%_{}"}
    | {"\\": r"\backslash{}", "^": r"\wedge{}", "~": r"\sim{}", "*": r"{\ast}"}
    | {character: "{" + character + "}" for character in "-+=<>:/"}
)
_OUT_OF_MATH = str.maketrans({"$": r"\$"})


def format_equation(
    terms: Terms,
    names: Sequence[str],
    latex: bool,
    digits: int,
    left: str | None = None,
) -> str:
    """Write ``terms = 0``, or ``left = terms`` if the left side has a name."""
    if not isinstance(digits, int) or digits < 1:
        raise ValueError(f"digits must be a whole number from 1 up. Got {digits!r}.")
    ordered = sorted(terms, key=lambda power: (-sum(power), [-p for p in power]))
    text = ""
    for power in ordered:
        sign = "-" if terms[power] < 0 else "+"
        text += f" {sign} " if text else sign.strip("+")
        text += _term(abs(terms[power]), power, names, latex, digits)
    text = text or "0"
    if left is None:
        text += " = 0"
    else:
        text = f"{_latex_name(left) if latex else left} = {text}"
    return f"${text}$" if latex else text


def _term(
    size: float, power: tuple[int, ...], names: Sequence[str], latex: bool, digits: int
) -> str:
    factors = [_factor(n, p, latex) for n, p in zip(names, power, strict=True) if p]
    number = _number(size, latex, digits)
    if number != "1" or not factors:
        factors.insert(0, number)
    return (r"\," if latex else "*").join(factors)


def _number(size: float, latex: bool, digits: int) -> str:
    rounded = float(f"{size:.{digits}g}")
    text = f"{rounded:.0f}" if 10**digits <= rounded < 1e6 else f"{size:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    return (
        rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if latex and exponent else text
    )


def _factor(name: str, power: int, latex: bool) -> str:
    text = _latex_name(name) if latex else name
    if not name.isidentifier():
        text = f"({text})"
    if power == 1:
        return text
    return f"{text}^{{{power}}}" if latex else f"{text}^{power}"


def _latex_name(name: str) -> str:
    if len(name) == 1 and name.isascii() and name.isalpha():
        return name
    if name.isascii() and not set(name) & set("&'\"`"):
        return rf"\mathrm{{{name.translate(_IN_MATH)}}}"
    # The math fonts lack these characters, so step out of math mode for the name.
    return r"\!$" + name.translate(_OUT_OF_MATH) + r"$\,"
