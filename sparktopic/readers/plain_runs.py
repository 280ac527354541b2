"""Reading a TREC run as programs write it, many times faster than one that people have edited."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sparktopic.filesystems import PathLike

_FIELDS = dict.fromkeys(("query", "q0", "id", "rank"), pa.string())
_FIELDS |= {"score": pa.float64(), "tag": pa.string()}


def read_plain_run(path: PathLike) -> pd.DataFrame | None:
    """What `read_run` gives, or None unless each line is six fields with `Q0` second."""
    for separator in " \t":
        try:
            table = csv.read_csv(
                str(Path(path).expanduser()),
                csv.ReadOptions(column_names=list(_FIELDS)),
                csv.ParseOptions(delimiter=separator, quote_char=False),
                csv.ConvertOptions(column_types=_FIELDS, null_values=[]),
            )
        except (pa.ArrowException, OSError):
            continue
        checks = [pc.equal(table["q0"], "Q0"), pc.is_finite(table["score"])]
        for name in ("query", "id"):
            checks.append(pc.match_substring_regex(pc.unique(table[name]), r'^[^\pZ\pC"#|]+$'))
        run = table.select(["query", "id", "score"]).to_pandas()
        if (
            all(pc.all(each).as_py() for each in checks)
            and not run.duplicated(["query", "id"]).any()
        ):
            return run
    return None
