"""A race of whole pipelines: from raw text, a peer has to reach the perplexity of our saved model.

The peer's clock covers reading, tokenising and training, but not Python's start or saving. Its
words differ a little from ours. So both models are scored on the stems that both know, once as
each tokeniser finds them in the held-out text, and the geometric mean counts.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scores
from peers.text import Text, tokenised
from race import race
from scipy.sparse import csr_array

from sparktopic import FittedTopics
from sparktopic.topics.counts import Counts


def race_from_text(
    peer: str, text: Text, model: Path, held_out: list[str], seconds: float, ratio: float
) -> dict[str, Any]:
    ours = FittedTopics.load(model)
    theirs = [line.split() for line in tokenised(held_out, text.language)]
    views = [ours.count(pa.array(documents)) for documents in (held_out, theirs)]

    def judge(settings: dict[str, Any]) -> tuple[Callable[[np.ndarray], float], float]:
        ids = ours.encoder.vocabulary.ids(pa.array(settings.pop("words"), pa.large_string()))
        shared = np.unique(ids[ids >= 0])
        settings["shared_words"] = len(shared)
        counts = [_only(view, shared, ours.n_words) for view in views]

        def score(matrix: np.ndarray) -> float:
            both = (scores.perplexity(matrix[shared], view) for view in counts)
            return round(math.sqrt(math.prod(both)), 1)

        def score_peer(topic_words: np.ndarray) -> float:
            matrix = np.zeros((ours.n_words, text.k), np.float32)
            np.add.at(matrix, ids[ids >= 0], topic_words[ids >= 0])
            return score(matrix)

        return score_peer, score(ours.word_probabilities())

    return race(peer, text, judge, seconds, ratio)


def _only(counts: Counts, words: np.ndarray, n_words: int) -> Counts:
    whole = csr_array((counts.values, counts.ids, counts.indptr), (len(counts), n_words))
    part = whole[:, words].sorted_indices()
    return Counts.of_rows(part.indptr.astype(np.int64), part.indices, part.data)
