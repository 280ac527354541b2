"""How long stages say where they are. The command line draws it; the library stays silent."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_POLL_SECONDS = 0.1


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


@contextmanager
def in_background(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start `work` in a thread, and give a function that waits for its result.

    Its reports are passed on during that wait. If the block ends first, it stops at its next one.
    """
    latest: list[tuple[str, int, int | None]] = []
    abandoned = Event()

    def listen(stage: str, done: int, total: int | None) -> None:
        if abandoned.is_set():
            raise CancelledError
        latest[:] = [(stage, done, total)]

    def run() -> T:
        with listening(listen):
            return work()

    def result() -> T:
        while not future.done():
            for each in latest[:]:
                report(*each)
            wait([future], _POLL_SECONDS)
        return future.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run)
        try:
            yield result
        finally:
            abandoned.set()
