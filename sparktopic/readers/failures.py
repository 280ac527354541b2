"""Spark's refusals as a user's mistakes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from sparktopic.errors import InputError

_JAVA_NOISE = re.compile(r"^.*\w(Exception|Error): |\[[A-Z_.]+\] | ?SQLSTATE.*|;.*")


@contextmanager
def refusals(what: str, advice: str) -> Iterator[None]:
    """Raise a Spark error as an `InputError`: `what` failed, Spark's reason, and `advice`."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise InputError(f"{what}: {_reason(error)}. {advice}") from None


def _reason(error: Exception) -> str:
    """The first sentence of Spark's message."""
    if isinstance(error, Py4JJavaError):
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        message = cause.toString()
    else:
        message = str(error)
    first_line = message.strip().partition("\n")[0]
    return _JAVA_NOISE.sub("", first_line).partition(". ")[0].rstrip(".: ")
