"""The recipe of Christopoulou et al. in plain gensim, on every core and with gensim's fast paths.

    python -m peers.gensim_spaces CORPUS FOLDER K      # from the benchmarks folder

It prints one JSON line as each stage ends. One pass of LDA is gensim's default. The baseline space
without topics is not trained, so its time is not held against the recipe.
"""

import json
import multiprocessing
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors, LdaModel, LdaMulticore, Word2Vec
from gensim.parsing.preprocessing import STOPWORDS
from threadpoolctl import threadpool_limits

from peers.text import read
from sparktopic.partitions import local_cores

THRESHOLD, CANDIDATE = 0.1, 0.01
WORD2VEC = {"vector_size": 300, "window": 5, "negative": 5, "alpha": 0.05, "min_count": 5}

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n")
_find_words = re.compile(r"\w+").findall
_lda: LdaModel


def _sentences(text: str) -> list[str]:
    lines = (" ".join(_find_words(sentence)) for sentence in _SENTENCE_END.split(text.lower()))
    return [line for line in lines if line]


def _mixtures(lda: LdaModel, texts: list[str]) -> np.ndarray:
    gamma, _ = lda.inference([lda.id2word.doc2bow(text.split()) for text in texts])
    return gamma / gamma.sum(axis=1, keepdims=True)


def _route(sentences: list[str]) -> list[str]:
    above = _mixtures(_lda, sentences) > THRESHOLD
    return ["".join(sentences[row] + "\n" for row in np.flatnonzero(rows)) for rows in above.T]


def train(corpus: Path, folder: Path, k: int) -> None:
    global _lda
    started, cores = time.perf_counter(), local_cores()

    def done(stage: str) -> None:
        print(json.dumps({stage: round(time.perf_counter() - started, 1)}), flush=True)

    multiprocessing.set_start_method("fork")
    threadpool_limits(1)
    with multiprocessing.Pool(cores) as pool:
        documents = pool.map(_sentences, read(corpus)["text"], 64)
    dictionary = Dictionary(" ".join(document).split() for document in documents)
    dictionary.filter_tokens([i for word, i in dictionary.token2id.items() if word in STOPWORDS])
    dictionary.filter_extremes(no_below=5, keep_n=50_000)
    bags = [dictionary.doc2bow(" ".join(document).split()) for document in documents]
    done("tokenised")

    _lda = LdaMulticore(bags, k, dictionary, workers=cores, eval_every=None, random_state=0)
    _lda.save(str(folder / "lda"))
    del bags
    done("lda")

    paths = [folder / f"{topic}.txt" for topic in range(k)]
    with multiprocessing.Pool(cores) as pool, ExitStack() as stack:
        files = [stack.enter_context(path.open("w", encoding="utf-8")) for path in paths]
        for texts in pool.imap(_route, documents, 16):
            for file, text in zip(files, texts, strict=True):
                file.write(text)
    done("routed")

    for topic, path in enumerate(paths):
        model = Word2Vec(**WORD2VEC, workers=cores)
        model.build_vocab(corpus_file=str(path))
        if len(model.wv):
            model.train(corpus_file=str(path), total_words=model.corpus_total_words, epochs=5)
            model.wv.save(str(path.with_suffix(".vectors")))
        done(f"topic {topic + 1} of {k}")


def similarities(folder: Path, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    """The paper's metrics from what `train` left; NaN for a pair that no topic holds."""
    lda = LdaModel.load(str(folder / "lda"))
    words = list(zip(pairs["word1"].str.lower(), pairs["word2"].str.lower(), strict=True))
    cosines = np.ma.masked_all((len(words), lda.num_topics))
    for path in folder.glob("*.vectors"):
        space = KeyedVectors.load(str(path))
        for row, (first, second) in enumerate(words):
            if first in space and second in space:
                cosines[row, int(path.stem)] = space.similarity(first, second)
    found = {"avgsim": cosines.mean(axis=1), "maxsim": cosines.max(axis=1)}
    if pairs["context1"].notna().any():
        joined = pairs["context1"] + " " + pairs["context2"]
        theta = _mixtures(lda, [" ".join(_sentences(text)) for text in joined])
        weights = np.ma.masked_where(cosines.mask | (theta <= CANDIDATE), theta)
        found["avgsimc"] = (cosines * weights).sum(axis=1) / weights.sum(axis=1)
    return {name: values.filled(np.nan) for name, values in found.items()}


if __name__ == "__main__":
    train(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
