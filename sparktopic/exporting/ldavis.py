"""A model as the arguments of `pyLDAvis.prepare`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sparktopic.errors import InputError
from sparktopic.topics.fitted import FittedTopics

# pyLDAvis divides by a topic's size.
_FEWEST_TOKENS = 1e-6


def prepare_arguments(model: FittedTopics) -> dict[str, Any]:
    """Topic n is pyLDAvis's topic n, except that topic 0 is its topic k.

    Its page takes 0 to mean no topic and looks topic n up at n - 1, so `start_index=0` would show
    a word in the wrong topics. It reads the documents only for the topics' sizes, so one document
    stands for the corpus.
    """
    if model.k < 2:
        raise InputError("pyLDAvis cannot draw a model with one topic. Export it with --to csv.")
    counts = model.counts[: model.n_words]
    order = np.roll(np.arange(model.k), -1)
    sizes = np.maximum(counts.sum(axis=0, dtype=np.float64), _FEWEST_TOKENS)[order]
    return {
        "topic_term_dists": model.word_probabilities().T[order],
        "doc_topic_dists": (sizes / sizes.sum())[None],
        "doc_lengths": [float(sizes.sum())],
        # pyLDAvis pastes the words into a script element, which a tag would end.
        "vocab": [word.replace("<", "＜") for word in model.vocabulary],
        "term_frequency": counts.sum(axis=1, dtype=np.float64),
        "sort_topics": False,
    }


def write_json(arguments: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(arguments, default=np.ndarray.tolist, allow_nan=False), "ascii")
