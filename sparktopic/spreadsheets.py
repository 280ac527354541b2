"""Keeping users' text from running in a spreadsheet."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet runs text that starts like a formula and is not just a number.
# The patterns mean the same to Arrow and to Python.
_FORMULA = r"^[\s\v]*[=+@-]"
_NUMBER = r"^[\s\v]*[+-](\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?$"
_MARK = "'"


def as_texts(texts: pa.Array) -> pa.Array:
    """The cells that a spreadsheet shows as `texts`."""
    runs = pc.match_substring_regex(texts, _FORMULA)
    if not runs.true_count:
        return texts
    runs = pc.and_not(runs, pc.match_substring_regex(texts, _NUMBER))
    mark, none = pa.scalar(_MARK, texts.type), pa.scalar("", texts.type)
    return pc.binary_join_element_wise(pc.if_else(runs, mark, none), texts, none)


def as_text(text: str) -> str:
    """As `as_texts`, for one."""
    runs = re.match(_FORMULA, text, re.ASCII) and not re.fullmatch(_NUMBER, text, re.ASCII)
    return _MARK + text if runs else text
