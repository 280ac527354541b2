"""How long stages say where they are. The command line draws it; the library stays silent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Say, on the driver, that `stage` has taken `done` steps of at most `total`."""
    listener = _listener.get()
    if listener:
        listener(stage, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send every report inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def as_step(stage: str, done: int, total: int | None = None) -> Iterator[None]:
    """Report one step of `stage`, and nothing of the stages inside it."""
    report(stage, done, total)
    with listening(lambda *_: None):
        yield
