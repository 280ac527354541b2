"""The words whose senses are on the page. A page cannot hold the vectors to ask about any."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sparktopic import progress
from sparktopic.reporting.masking import shown
from sparktopic.reporting.words import WORD_LENGTH
from sparktopic.topics.fitted import FittedTopics

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces, TopicGroup

MOST_WORDS = 200
_CANDIDATES = 8000
_COMPARED = 4
_NEIGHBOURS = 8
_MOST_SENSES = 6
_LABEL_LENGTH = 60


def sense_entries(
    spaces: FittedSpaces, model: FittedTopics, wanted: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """The `word` and `senses` of `wanted`, then of the words that differ most between topics.

    A sense has `topics` only if the spaces were trained on this model, whose ids they then are.
    """
    own = [group for group in spaces.groups if _same_topics(group.model, model)]
    group = own[0] if own else spaces.group()
    labels = model.labels if own else group.model.labels
    asked = list(dict.fromkeys(spaces.ids(list(wanted)).tolist()))
    ids = list(dict.fromkeys([*asked, *_most_varied(spaces, group)]))
    for done, word in enumerate(ids):
        progress.report("Finding senses", done, len(ids))
        spelling = spaces.words[word].as_py()
        senses = [
            {
                "topics": sense["topics"][:3] if own else [],
                "label": shown(
                    labels[sense["topics"][0]] if sense["topics"] else sense["label"], _LABEL_LENGTH
                ),
                "share": round(sense["share"], 5),
                "neighbours": [shown(each["word"], WORD_LENGTH) for each in sense["neighbours"]],
            }
            for sense in spaces.senses(spelling, top=_NEIGHBOURS, k=group.k)[:_MOST_SENSES]
        ]
        if len(senses) > 1 or word in asked:
            yield {"word": shown(spelling, WORD_LENGTH), "senses": senses}


def _same_topics(one: FittedTopics, other: FittedTopics) -> bool:
    return np.array_equal(one.counts[: one.n_words], other.counts[: other.n_words])


def _most_varied(spaces: FittedSpaces, group: TopicGroup) -> list[int]:
    """Of the model's commonest words, those with two main topics in which they differ most."""
    ids = spaces.ids(group.model.vocabulary[:_CANDIDATES])
    ids = np.unique(ids[ids >= 0])
    uses = group.uses(ids)
    main = np.argsort(-uses, axis=1, kind="stable")[:, :_COMPARED]
    shares = np.take_along_axis(uses / np.maximum(uses.sum(axis=1, keepdims=True), 1), main, axis=1)
    # Unaligned topics cannot be compared, and count as having nothing in common.
    cosines = np.eye(main.shape[1])[None]
    if spaces.aligned and len(group.vectors):
        rows = np.take_along_axis(group.rows(ids), main, axis=1)
        vectors = group.vectors[rows].astype(np.float32)
        cosines = vectors @ vectors.transpose(0, 2, 1)
    scores = (shares[:, :, None] * shares[:, None] * (1 - cosines) ** 2).max(axis=(1, 2))
    order = np.argsort(-scores, kind="stable")
    return ids[order[np.count_nonzero(uses, axis=1)[order] > 1][:MOST_WORDS]].tolist()
