"""Coherence on Wikipedia: sparktopic against gensim's CoherenceModel, on all cores.

    python benchmarks/coherence.py --data DIR

Both score the top ten words of one LDA model, from the same lists of tokens in memory. gensim is
given its Dictionary, and takes one call for each measure. One call of ours gives them all.

gensim gets no more documents once a measure has run for --limit seconds, so its time is then a
lower bound. Scores are compared on the documents that it got.
"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sessions
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from reports import Report, command_line
from scipy.stats import spearmanr
from timing import timed

import sparktopic as st
from sparktopic.partitions import local_cores
from sparktopic.text.corpus import Corpus
from sparktopic.text.settings import TextSettings
from sparktopic.topics.quality import COHERENCE_WORDS
from sparktopic.topics.scoring import coherence

_MEASURES = ("u_mass", "c_npmi", "c_v")


class Until:
    """The documents that are asked for within `seconds`."""

    def __init__(self, documents: list[list[str]], seconds: float) -> None:
        self._documents, self._end = documents, time.perf_counter() + seconds
        self.given = 0

    def __iter__(self) -> Iterator[list[str]]:
        for document in self._documents:
            self.given += 1
            yield document
            if time.perf_counter() > self._end:
                return


def tokenised(texts: pd.Series) -> tuple[list[list[str]], list[str]]:
    """Each document's words, and the vocabulary."""
    corpus = Corpus.from_texts(texts, TextSettings(), 1)
    words = np.array(corpus.vocabulary.words.to_pylist(), object)
    documents = [
        document.tolist()
        for block in corpus.blocks.collect()
        for document in np.split(words[block.tokens], block.token_offsets[1:-1])
    ]
    return documents, words.tolist()


def by_gensim(
    topics: list[list[str]], texts: Until, dictionary: Dictionary, measure: str
) -> list[float]:
    return CoherenceModel(
        topics=topics,
        texts=texts,
        dictionary=dictionary,
        coherence=measure,
        topn=COHERENCE_WORDS,
        processes=local_cores(),
    ).get_coherence_per_topic()


def on_spark(topics: list[list[str]], frame: pd.DataFrame, repeats: int) -> tuple[Any, Any]:
    spark = sessions.start()
    with tempfile.TemporaryDirectory() as folder:
        for index, rows in enumerate(np.array_split(np.arange(len(frame)), local_cores())):
            table = pa.table({"text": frame["text"].iloc[rows]})
            pq.write_table(table, Path(folder, f"{index}.parquet"))
        cached = spark.read.parquet(folder).cache()
        cached.count()
        found = timed(partial(coherence, topics, cached), repeats)
    spark.stop()
    return found


def exact_windows(topics: list[list[str]], frame: pd.DataFrame, usual: Any) -> dict[str, Any]:
    """How much gensim's way to slide a window changes the scores, and the order of the topics."""
    exact = coherence(topics, frame, exactWindows=True)
    return {
        name: {
            "as_gensim": round(usual[name], 4),
            "exact": round(exact[name], 4),
            "spearman": round(
                spearmanr(usual[f"{name}_by_topic"], exact[f"{name}_by_topic"]).statistic, 4
            ),
        }
        for name in ("c_npmi", "c_v")
    }


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--limit", type=float, default=90, help="gensim's seconds for a measure")
    parser.add_argument("--repeats", type=int, default=3, help="our timed runs; the median counts")
    arguments = parser.parse_args()
    source = corpora.SOURCES["enwiki"]
    documents, words = tokenised(
        corpora.read(arguments.data / source.path, arguments.documents)["text"]
    )
    frame = pd.DataFrame({"text": documents})
    topics = st.LDA(k=source.k).fit(frame).topics(COHERENCE_WORDS)["words"].tolist()
    coherence(topics, frame[:100])  # compiles the kernels
    ours, in_pandas = timed(partial(coherence, topics, frame), arguments.repeats)

    dictionary, peer = Dictionary([words]), {}
    for measure in _MEASURES:
        texts = Until(documents, arguments.limit)
        scores, times = timed(partial(by_gensim, topics, texts, dictionary, measure))
        same = ours if texts.given == len(frame) else coherence(topics, frame[: texts.given])
        difference = np.abs(np.subtract(scores, same[f"{measure}_by_topic"])).max().item()
        peer[measure] = times | {"documents": texts.given, "largest_difference": difference}
        print(f"gensim {measure}", peer[measure], flush=True)

    found, in_spark = on_spark(topics, frame, arguments.repeats)
    if found != ours:
        raise SystemExit("Spark and pandas gave different scores.")
    total = sum(each["seconds"] for each in peer.values())
    finished = all(each["documents"] == len(frame) for each in peer.values())
    results = {
        "k": source.k,
        "documents": len(frame),
        "tokens": sum(map(len, documents)),
        "gensim": peer | {"seconds": round(total, 3), "finished": finished},
        "spark": in_spark | {"times_gensim": round(total / in_spark["seconds"], 1)},
        "pandas": in_pandas | {"times_gensim": round(total / in_pandas["seconds"], 1)},
        "windows": exact_windows(topics, frame, ours),
    }
    for name in ("spark", "pandas", "windows"):
        print(name, results[name])
    if not finished:
        print("gensim did not finish, so the ratios are lower bounds.")
    Report(arguments.out, "coherence", ["gensim"]).save("enwiki", results)


if __name__ == "__main__":
    main()
