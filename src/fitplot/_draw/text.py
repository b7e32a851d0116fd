"""Text that is drawn as the user wrote it."""

from functools import lru_cache

import matplotlib as mpl
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

SMALLEST_FONT = 7.0  # points, as journals ask

PAUSES = {".": 0, ",": 1, ";": 2}  # after which a line breaks best, with their ranks

# Legends drop labels that start with an underscore, unless this stands before it.
ZERO_WIDTH = "\N{ZERO WIDTH SPACE}"

_NOT_IN_PDFLATEX = {"≤": r"$\leq$", "≥": r"$\geq$", "<": "$<$", ">": "$>$"}
_TEX = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "±": r"$\pm$",
    }
    | _NOT_IN_PDFLATEX
)


def literal(value: object) -> str:
    """Escape a whole string, so that neither mathtext nor LaTeX reads it as markup."""
    text = str(value)
    if mpl.rcParams["text.usetex"]:
        return text.translate(_TEX)
    if mpl.rcParams["text.parse_math"] and (text.count("$") > 1 or r"\$" in text):
        text = text.replace("$", r"\$")
    if mpl.rcParams["pgf.texsystem"] == "pdflatex":
        text = text.translate(str.maketrans(_NOT_IN_PDFLATEX))
    return text


def with_math(value: object) -> str:
    """Keep the mathtext in a name that the user passed, and escape any other name."""
    text = str(value)
    if not is_math_text(text):
        return literal(text)
    try:
        text_width(text, 10)
    except ValueError as error:
        raise ValueError(
            f"A name between dollar signs must be valid mathtext. Got {text!r}. Write "
            r"\$ for a dollar sign."
        ) from error
    return text


def legend_label(text: str) -> str:
    """Make an escaped string safe as an artist's label."""
    return ZERO_WIDTH + text if text.startswith("_") or not text else text


def font_points(size: float | str) -> float:
    """Resolve a size such as "small" to points."""
    return FontProperties(size=size).get_size_in_points()


def label_font() -> float:
    """Return the size of the axes' labels."""
    return font_points(mpl.rcParams["axes.labelsize"])


def tick_font() -> float:
    """Return the size of the ticks' labels."""
    return font_points(mpl.rcParams["xtick.labelsize"])


def small_font() -> float:
    """Return the size for notes: below the labels', but legible in print."""
    # Some themes raise only the ticks' size.
    return max(SMALLEST_FONT, font_points("small"), 0.8 * tick_font())


def legend_font() -> float:
    """Return the size that the user's style gives legends, or else that of notes."""
    chosen = mpl.rcParams["legend.fontsize"]
    return small_font() if chosen == "medium" else font_points(chosen)


def break_line(text: str, room: float, font: float) -> str:
    """Break escaped text in two if it is wider than `room` points; best at a pause."""
    width = text_width(text, font)
    spaces = [k for k, letter in enumerate(text) if letter == " "]
    # Neither mathtext nor a name and its value is parted.
    breaks = [k for k in spaces if text.count("$", 0, k) % 2 == 0]
    breaks = [k for k in breaks if "=" not in text[k - 1 : k + 2]]
    if width <= room or not breaks:
        return text

    def faults(k: int) -> tuple[float, int, int]:
        """Rank a break: by what overflows, by its pause, and then the later first."""
        first_line = k * (width / len(text))  # as if letters were alike
        longest = max(first_line, width - first_line, room)
        return longest, PAUSES.get(text[k - 1], len(PAUSES)), -k

    best = min(breaks, key=faults)
    return f"{text[:best]}\n{text[best + 1 :]}"


def text_width(text: str, size: float) -> float:
    """Measure the widest line in points, without a renderer."""
    is_math = mpl.rcParams["text.parse_math"] and not mpl.rcParams["text.usetex"]
    font = FontProperties(size=size)
    return max(
        _line_width(line, font, is_math and is_math_text(line))
        for line in text.split("\n")
    )


@lru_cache(maxsize=512)  # fitting and placing a legend measure the same words again
def _line_width(line: str, font: FontProperties, is_math: bool) -> float:
    return text_to_path.get_text_width_height_descent(line, font, ismath=is_math)[0]
