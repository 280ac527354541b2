"""What commands print: results on standard output, progress on standard error."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from sparktopic import progress

_WIDTH_IN_FILES = 160


@dataclass(frozen=True)
class Result:
    """A command's result: `data` for `--json`, and otherwise `parts` for people."""

    data: dict[str, Any]
    parts: Sequence[str | Table]

    def show(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_FILES)
        for part in self.parts:
            if isinstance(part, str):
                console.print(Text(part), soft_wrap=True)
            else:
                console.print(part)


def table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """A table in which users' text is never read as markup or as terminal codes."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        made.add_column(header, overflow="fold")
    for row in rows:
        made.add_row(*(Text(str(cell).replace("\x1b", "")) for cell in row))
    return made


@contextmanager
def showing_progress(as_json: bool) -> Iterator[None]:
    """Draw bars on a terminal, and write one line for each stage elsewhere."""
    console = Console(stderr=True)
    # spark-submit sends Python's standard error to its own standard output.
    silent = as_json and "PYSPARK_GATEWAY_PORT" in os.environ
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    stages: list[tuple[str, TaskID]] = []

    def listen(stage: str, done: int, total: int | None) -> None:
        if not stages or stages[-1][0] != stage:
            if stages:
                bars.update(stages[-1][1], completed=1, total=1)
            stages.append((stage, bars.add_task(stage, total=total)))
            if console.is_terminal:
                bars.start()
            elif not silent:
                console.print(Text(f"{stage}..."))
        bars.update(stages[-1][1], completed=done, total=total)

    try:
        with progress.listening(listen):
            yield
    finally:
        if console.is_terminal:
            bars.stop()
