"""The one exception for a user's mistake, and its way back from an executor."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input or an impossible option. The message says what, why and how to fix it."""


class InputWarning(UserWarning):
    """Part of the input has no effect. Commands print it as a note."""


_IN_TRACEBACK = re.compile(r"^sparktopic\.errors\.InputError: (.+)$", re.MULTILINE)
_BAD_CAST = re.compile(r"\[CAST_INVALID_INPUT\] (.+? is malformed\.)")


@contextmanager
def input_errors_from_executors() -> Iterator[None]:
    """Raise a task's `InputError` as itself, not as a Spark failure. Its message is one line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        found = _IN_TRACEBACK.search(str(error))
        if found:
            raise InputError(found[1].strip()) from None
        if found := _BAD_CAST.search(str(error)):
            raise InputError(
                f"{found[1]} Text columns are converted to the type that --where compares them "
                "with: write 3.0 in place of 3, or use try_cast."
            ) from None
        raise
