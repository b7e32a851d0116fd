"""Telling the program that calls fitplot what it should know."""

import inspect
import traceback
import warnings
from pathlib import Path


def warn(message: str) -> None:
    """Warn at the line of the user's program that called fitplot."""
    package = str(Path(__file__).parent.parent)
    stack = traceback.walk_stack(inspect.currentframe())
    outermost = max(  # of our frames, counted from 1
        level
        for level, (frame, _) in enumerate(stack, start=1)
        if frame.f_code.co_filename.startswith(package)
    )
    warnings.warn(message, stacklevel=outermost + 1)
