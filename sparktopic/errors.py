"""The one exception for a user's mistake, and its way back from an executor."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input or an impossible option. The message says what, why and how to fix it."""


_IN_TRACEBACK = re.compile(r"^sparktopic\.errors\.InputError: (.+)$", re.MULTILINE)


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
        raise
