"""Each feature as a command, as a Python program, and as the program of a peer.

python -m features NAME JOB      # runs the Python program, from the benchmarks folder
"""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import sparktopic as st

SWEEP = [5, 10, 20]


@dataclass(frozen=True)
class Job:
    """A corpus, the folder for results, and what the features are asked."""

    corpus: Path
    folder: Path
    language: str
    k: int
    max_vocab: int
    support: int
    query: str

    def __getattr__(self, name: str) -> Path:
        """The path of a result, such as `job.spaces`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return self.folder / name

    @property
    def words(self) -> list[str]:
        return self.query.split()

    def documents(self) -> Any:
        from peers.text import read

        return read(self.corpus)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> "Job":
        values = json.loads(text)
        return cls(**values | {name: Path(values[name]) for name in ("corpus", "folder")})


@dataclass(frozen=True)
class Feature:
    """`command` has the fields of a `Job` in braces. `peer` is a function of `peers.programs`.

    It reads what the function `prepare` saved.
    """

    command: str
    python: Callable[[Job], Any]
    peer: str = ""
    prepare: str = ""


def _fitting(stage: str, result: str, **params: Any) -> Callable[[Job], None]:
    def fit(job: Job) -> None:
        given = {name: getattr(job, field) for name, field in params.items()}
        getattr(st, stage)(**given).fit(job.documents()).save(job.folder / result, overwrite=True)

    return fit


def _applying(load: Callable[[Job], Any]) -> Callable[[Job], None]:
    return lambda job: load(job).transform(job.documents()).to_parquet(job.table)


def _lda(job: Job) -> Any:
    return st.TopicModel.load(job.lda)


_TABLE, _SIZE = "--out {folder}/out.parquet --overwrite", "--topics {k} --max-vocab {max_vocab}"
FEATURES = {
    "mine": Feature(
        "mine {corpus} --all --min-support {support} " + _TABLE,
        lambda job: (
            st.WordSetMiner(minSupport=job.support)
            .frequentSets(job.documents())
            .to_parquet(job.table)
        ),
        "pyfim",
    ),
    # Its peers race to our perplexity; see pipelines.py.
    "fit lda": Feature(
        "fit {corpus} --model lda --out {folder}/lda --overwrite " + _SIZE,
        _fitting("LDA", "lda", k="k", vocabSize="max_vocab"),
    ),
    "fit htm": Feature(
        "fit {corpus} --out {folder}/htm --overwrite " + _SIZE,
        _fitting("HTM", "htm", k="k", vocabSize="max_vocab"),
    ),
    "transform": Feature(
        "transform {folder}/lda {corpus} " + _TABLE,
        _applying(_lda),
        "gensim_transform",
        "prepare_gensim",
    ),
    "topics": Feature(
        "topics {folder}/lda",
        lambda job: st.FittedTopics.load(job.lda).topics(),
        "gensim_topics",
        "prepare_gensim",
    ),
    "evaluate": Feature(
        "evaluate topics {folder}/lda {corpus}",
        lambda job: _lda(job).evaluate(job.documents()),
        "gensim_coherence",
        "prepare_gensim",
    ),
    "report": Feature(
        "report {folder}/lda {corpus} --out {folder}/page.html --overwrite",
        lambda job: st.report(_lda(job), job.documents()).save(job.folder / "page.html", True),
        "pyldavis",
        "prepare_gensim",
    ),
    "sweep": Feature(
        "sweep {corpus} --model lda --topics " + ",".join(map(str, SWEEP)),
        lambda job: st.sweep(job.documents(), SWEEP, "lda"),
        "tomotopy_sweep",
    ),
    "update": Feature(
        "update {folder}/lda {corpus} --out {folder}/updated --overwrite",
        lambda job: _lda(job).update(job.documents()).save(job.updated, overwrite=True),
    ),
    "edit": Feature(
        "edit {folder}/lda --merge 0,1 --out {folder}/edited --overwrite",
        lambda job: _lda(job).merge([[0, 1]]).save(job.edited, overwrite=True),
    ),
    "export": Feature(
        "export {folder}/lda --to csv --out {folder}/topics.csv --overwrite",
        lambda job: st.export(job.lda, "csv", job.folder / "topics.csv", overwrite=True),
    ),
    "embed": Feature(
        "embed {corpus} --topics {k} --out {folder}/spaces --overwrite",
        _fitting("TopicWord2Vec", "spaces", k="k"),
        "gensim_spaces",
    ),
    "similarity": Feature(
        "similarity {folder}/spaces {words[0]} {words[1]}",
        lambda job: st.FittedSpaces.load(job.spaces).similarity(*job.words),
        "gensim_similarity",
        "prepare_vectors",
    ),
    "neighbours": Feature(
        "neighbours {folder}/spaces {words[0]}",
        lambda job: st.FittedSpaces.load(job.spaces).senses(job.words[0]),
        "gensim_neighbours",
        "prepare_vectors",
    ),
    "valence": Feature(
        "valence {folder}/spaces {corpus} " + _TABLE,
        _applying(lambda job: st.Valence(str(job.spaces))),
        "vader",
    ),
    "language fit": Feature(
        "language fit {corpus} --out {folder}/lm --overwrite",
        _fitting("LanguageModel", "lm"),
        "nltk_fit",
    ),
    "language score": Feature(
        "language score {folder}/lm {corpus} " + _TABLE,
        _applying(lambda job: st.LanguageModel.load(job.lm)),
        "nltk_score",
        "nltk_fit",
    ),
    "language next": Feature(
        "language next {folder}/lm {words[0]}",
        lambda job: st.WordPredictor.load(job.lm).next_words(job.words[0]),
    ),
    "index, BM25 alone": Feature(
        "index {corpus} --models 0 --out {folder}/bm25 --overwrite",
        lambda job: st.SearchIndex(numModels=0).fit(job.documents()).save(job.bm25, overwrite=True),
        "bm25s_index",
    ),
    "index": Feature(
        "index {corpus} --out {folder}/index --overwrite",
        _fitting("SearchIndex", "index"),
        "bm25s_index",
    ),
    "search": Feature(
        "search {folder}/index {query}",
        lambda job: st.Searcher(job.index).search(job.query),
        "bm25s_search",
        "bm25s_index",
    ),
}

if __name__ == "__main__":
    FEATURES[sys.argv[1]].python(Job.from_json(sys.argv[2]))
