"""The options about what a command writes."""

from functools import partial
from typing import Annotated

import typer

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is at --out.")]
_table = partial(
    typer.Option,
    metavar="TABLE",
    help="A .csv, .tsv or .jsonl file, a .parquet folder or table:NAME.",
)
OutTable = Annotated[str, _table()]
OptionalOutTable = Annotated[str | None, _table(show_default=False)]
