"""Keeping users' text from running in a spreadsheet. Spark and Python apply the one rule."""

import re

# Text that a spreadsheet would run: it starts like a formula and is not just a number.
# The pattern means the same to Java and to Python.
FORMULA = r"\A\s*(?![+-](\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?(?![\s\S]))[=+@-]"
TEXT_MARK = "'"


def as_text(text: str) -> str:
    """The cell that a spreadsheet shows as `text`."""
    return TEXT_MARK + text if re.match(FORMULA, text, re.ASCII) else text
