"""The collections that come with queries and judgements."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import sparktopic as st
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.sheets import read_lines

# Defaults are chosen on these. The others are only reported.
DEVELOPMENT = ("cranfield", "cacm")
_FILES = {
    "cranfield": ("cran.all.1400", "cran.qry", "cranqrel"),
    "cacm": ("cacm.all", "query.text", "qrels.text"),
    "med": ("MED.ALL", "MED.QRY", "MED.REL"),
    "scifact": ("corpus.jsonl.gz", "queries.jsonl", "qrels/test.tsv"),
}
NAMES = tuple(_FILES)


@dataclass(frozen=True)
class Collection:
    """What `index` would read, the judged queries, and their judgements."""

    documents: pd.DataFrame
    queries: pd.DataFrame
    judgements: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, name: str) -> "Collection":
        corpus, queries, judgements = (folder / name / file for file in _FILES[name])
        parse = FORMATS["jsonl" if name == "scifact" else "smart"].parse
        documents = pd.DataFrame([record for _, record in parse(iter(read_lines(corpus)))])
        asked = st.read_queries(queries, by_position=name == "cranfield")
        judged = st.read_judgements(judgements)
        judged.attrs.clear()  # the notes on how these known files are read
        is_judged = asked["id"].astype(int).isin(judged["query"].astype(int))
        return cls(documents.rename(columns={"_id": "id"}), asked[is_judged], judged)
