"""Everything that the page shows, as JSON values, within a size that can be mailed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sparktopic import progress
from sparktopic.reporting import junk, layout, words
from sparktopic.reporting.masking import shown
from sparktopic.reporting.rendering import to_json
from sparktopic.reporting.senses import sense_entries
from sparktopic.reporting.survey import TYPICAL, Survey
from sparktopic.topics.fitted import FittedTopics

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces

# Bytes of JSON. The template, its list of topics and the groups take the rest of 5 MB.
_TOPIC_BYTES, _INDEX_BYTES, _SENSE_BYTES = 2_400_000, 1_200_000, 400_000
# Words, word sets and documents for each topic: the first of these that fits.
_DETAIL = [(20, 12, TYPICAL), (15, 8, 3), (10, 4, 2), (5, 2, 1)]
_LABEL_LENGTH, _ID_LENGTH, _TITLE_LENGTH, _EXCERPT_LENGTH = 80, 60, 120, 320
_SIMILAR = 3
_MOST_UNKNOWN = 0.5


def content(
    model: FittedTopics,
    survey: Survey,
    by: str | None,
    spaces: FittedSpaces | None,
    sense_words: Sequence[str],
) -> dict[str, Any]:
    progress.report("Laying out the page")
    described = model.describe(_DETAIL[0][1])
    overview = _overview(model, survey, described)
    rankings = words.rankings(model, _DETAIL[0][0])
    documents = _documents(survey, model.k)
    for n_words, n_sets, n_documents in _DETAIL:
        topics = [
            overview[topic]
            | words.topic_words(model, topic, rankings[topic][:, :n_words])
            | {
                "sets": [
                    [shown(word, words.WORD_LENGTH) for word in each]
                    for each in described[topic]["word_sets"][:n_sets]
                ],
                "documents": documents[topic][:n_documents],
            }
            for topic in range(model.k)
        ]
        spare = _TOPIC_BYTES - len(to_json(topics).encode())
        if spare >= 0:
            break
    listed = np.concatenate([ranking[:, :n_words].ravel() for ranking in rankings])
    senses = None if spaces is None else sense_entries(spaces, model, sense_words)
    return {
        "documents": int(survey.sizes.sum()) + survey.n_empty,
        "empty_documents": survey.n_empty,
        "unknown_share": round(survey.unknown_share, 4),
        "note": _note(survey.unknown_share),
        "vocabulary": model.n_words,
        "word_sets": len(model.sets),
        "topics": topics,
        "groups": _groups(survey, by),
        "index": _within(words.index_entries(model, listed), _INDEX_BYTES + min(spare, 0)),
        "senses": None if senses is None else _within(senses, _SENSE_BYTES),
    }


def _note(unknown_share: float) -> str:
    if unknown_share <= _MOST_UNKNOWN:
        return ""
    return (
        f"The model does not know {unknown_share:.0%} of the words in these documents, so its "
        "topics say little about them. Check the language and the text column, or fit a model "
        "with more of these words."
    )


def _overview(
    model: FittedTopics, survey: Survey, described: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    word_counts = model.counts[: model.n_words]
    apart = layout.distances(word_counts)
    circles = layout.circles(apart, np.array([each["share"] for each in described]))
    families = layout.families(circles)
    sums, n = survey.sums.sum(axis=0), survey.sizes.sum()
    reasons = junk.reasons(word_counts, survey.coherence, sums, survey.present / n)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, : _SIMILAR + 1].tolist()
    return [
        {
            "topic": topic,
            "label": shown(each["label"], _LABEL_LENGTH),
            "share": round(each["share"], 6),
            "flags": [flag for flag in (each["flag"], reasons[topic]) if flag],
            "coherence": round(float(survey.coherence[topic]), 3),
            "main_in": int(survey.main[topic]),
            "mean": round(float(sums[topic] / n), 5),
            "circle": circles[topic].round(1).tolist(),
            "family": int(families[topic]),
            "similar": [other for other in nearest[topic] if other != topic][:_SIMILAR],
        }
        for topic, each in enumerate(described)
    ]


def _documents(survey: Survey, k: int) -> list[list[dict[str, Any]]]:
    documents: list[list[dict[str, Any]]] = [[] for _ in range(k)]
    for row in survey.typical.to_dict("records"):
        documents[row["topic"]].append(
            {
                "id": shown(row["id"], _ID_LENGTH),
                "title": shown(row["title"], _TITLE_LENGTH),
                "excerpt": shown(row["text"], _EXCERPT_LENGTH),
                "share": round(row["share"], 3),
            }
        )
    return documents


def _groups(survey: Survey, by: str | None) -> dict[str, Any] | None:
    """`shares[topic][group]` is the mean over the group's documents. `named` groups come first."""
    grouping = survey.grouping
    if grouping is None or by is None:
        return None
    names, named = [*grouping.names, "(other)", "(no value)"], len(grouping.names)
    kept = np.flatnonzero((np.arange(len(names)) < named) | (survey.sizes > 0))
    if grouping.kind == "category":
        kept[:named] = np.argsort(-survey.sizes[:named], kind="stable")
    shares = survey.sums[kept] / np.maximum(survey.sizes[kept, None], 1)
    return {
        "column": shown(by, words.WORD_LENGTH),
        "kind": grouping.kind,
        "period": grouping.period,
        "note": grouping.note,
        "names": [names[group] for group in kept],
        "named": named,
        "sizes": survey.sizes[kept].tolist(),
        "shares": shares.T.round(4).tolist(),
    }


def _within(entries: Iterable[Any], n_bytes: int) -> list[Any]:
    """The first entries, as many as fit."""
    kept = []
    for entry in entries:
        n_bytes -= len(to_json(entry).encode()) + 1
        if n_bytes < 0:
            break
        kept.append(entry)
    return kept
