"""A peer trains in a process of its own until it reaches a perplexity or runs out of time.

A peer is a module of `peers` with `train(task, clock, variant)`. It loads its input, calls
`clock.start`, and then calls `clock.step` after each update for as long as it is left running.
If the task is a `Text`, loading is on the clock too, and the peer names its words at the start.
"""

import importlib
import multiprocessing
import os
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import psutil
from corpora import Task
from peers.text import Text

# Each score comes this many times later than the one before, and one falls on our own time.
_SPACING = 1.2
_SCORES_BEFORE_OURS = 3
# How long a step may run past the end of the budget, as a share of it and in seconds.
_GRACE_SHARE, _GRACE_SECONDS = 0.1, 5
_LONGEST_PAUSE = 600

# From a peer's settings: the scorer of its (n_words, k) topics, and our own score.
Judge = Callable[[dict[str, Any]], tuple[Callable[[np.ndarray], float], float]]


class Clock:
    """Training time, in the peer's process. It stands still while topics are read and scored."""

    def __init__(self, judge: Connection, our_seconds: float, budget: float) -> None:
        self._judge, self._budget = judge, budget
        self._due = our_seconds / _SPACING**_SCORES_BEFORE_OURS
        self._origin = self.loading = 0.0

    def include_loading(self) -> None:
        self._origin = time.perf_counter()

    def start(self, settings: dict[str, Any]) -> None:
        self.loading = self.seconds if self._origin else 0.0
        self._judge.send(settings | {"loading_seconds": round(self.loading, 2)})
        self._judge.recv()
        self._origin = time.perf_counter() - self.loading

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._origin

    @property
    def until_score(self) -> float:
        return min(self._due, self._budget) - self.seconds

    def step(self, passes: float, topic_words: Callable[[], np.ndarray]) -> None:
        """Have the (n_words, k) topics scored if that is due. `passes` is the work so far."""
        if self.until_score > 0:
            return
        seconds = self.seconds
        self._judge.send({"seconds": round(seconds, 3), "passes": round(passes, 2)})
        self._judge.send(np.asarray(topic_words(), np.float32))
        self._judge.recv()
        while self._due <= seconds:
            self._due *= _SPACING
        self._origin = time.perf_counter() - seconds


def race(
    name: str, task: Task | Text, judge: Judge, our_seconds: float, ratio: float
) -> dict[str, Any]:
    """Race the peer `module_variant` against us, for at most `ratio` times our seconds."""
    budget, peak = ratio * our_seconds, 0
    curve: list[dict[str, float]] = []
    with _running(name, task, our_seconds, budget) as (peer, process):
        settings = _receive(peer)
        score, our_perplexity = judge(settings)
        seconds, perplexity = settings["loading_seconds"], np.inf
        while seconds < budget and perplexity > our_perplexity:
            peer.send("go on")
            if not peer.poll((1 + _GRACE_SHARE) * budget + _GRACE_SECONDS - seconds):
                break
            point, topic_words = _receive(peer), _receive(peer)
            with _suspended(workers := process.children(recursive=True)):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *workers)))
                seconds, perplexity = point["seconds"], score(topic_words)
            curve.append(point | {"perplexity": perplexity})
            print(f"  {name} {seconds:7.1f} s  perplexity {perplexity:,.0f}", flush=True)
    ours = {"seconds": our_seconds, "perplexity": our_perplexity}
    spent = {"seconds": seconds, "peak_gb": {"rss": round(peak / 1e9, 3)}}
    return (
        _verdict(curve, ours, ratio) | spent | {"ours": ours, "settings": settings, "curve": curve}
    )


def _verdict(curve: list[dict[str, float]], ours: dict[str, Any], ratio: float) -> dict[str, Any]:
    """The peer needs `more_than` and, if it arrived, `at_most` so many times our seconds."""
    times = [0.0, *(round(point["seconds"] / ours["seconds"], 2) for point in curve)]
    reached = bool(curve) and curve[-1]["perplexity"] <= ours["perplexity"]
    later = [point for point in curve if point["seconds"] >= ours["seconds"]]
    return {
        "target_ratio": ratio,
        "more_than": times[-2] if reached else max(times[-1], ratio),
        "at_most": times[-1] if reached else None,
        "best_perplexity": min((point["perplexity"] for point in curve), default=None),
        "first_score_from_our_time": later[0] if later else None,
    }


def _receive(peer: Connection) -> Any:
    if not peer.poll(_LONGEST_PAUSE):
        raise RuntimeError(f"The peer has not answered for {_LONGEST_PAUSE} s.")
    message = peer.recv()
    if isinstance(message, RuntimeError):
        raise message
    return message


@contextmanager
def _running(
    name: str, task: Task | Text, our_seconds: float, budget: float
) -> Iterator[tuple[Connection, psutil.Process]]:
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        clock = Clock(far, our_seconds, budget)
        child = context.Process(target=_train, args=(name, task, clock, far, scratch))
        child.start()
        far.close()
        process = psutil.Process(child.pid)
        try:
            yield near, process
        finally:
            _each([process, *process.children(recursive=True)], psutil.Process.kill)
            child.join()


def _train(name: str, task: Task | Text, clock: Clock, judge: Connection, scratch: str) -> None:
    """A peer is killed when its race ends, so its files go in a folder that the judge removes."""
    os.chdir(scratch)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    module, _, variant = name.partition("_")
    if isinstance(task, Text):
        clock.include_loading()
    try:
        importlib.import_module(f"peers.{module}").train(task, clock, variant)
    except Exception:
        judge.send(RuntimeError(f"{name} failed:\n{traceback.format_exc()}"))
        judge.recv()


@contextmanager
def _suspended(workers: list[psutil.Process]) -> Iterator[None]:
    """Workers with a queue would otherwise train on while the clock stands still."""
    _each(workers, psutil.Process.suspend)
    try:
        yield
    finally:
        _each(workers, psutil.Process.resume)


def _each(processes: list[psutil.Process], action: Callable[[psutil.Process], None]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            action(process)
