"""A word's senses: groups of topics in which it has similar neighbours."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sparktopic.embeddings.contexts import Contexts
from sparktopic.embeddings.cosines import products
from sparktopic.embeddings.sentences import families
from sparktopic.embeddings.weights import unit
from sparktopic.errors import InputError
from sparktopic.text.encoder import as_column

if TYPE_CHECKING:
    from sparktopic.embeddings.groups import TopicGroup
    from sparktopic.embeddings.spaces import FittedSpaces

GLOBAL_LABEL = "all topics"
# Topics are compared by this many neighbours, and are one sense if these overlap this much.
_PROFILE = 50
_SAME_SENSE = 0.3
# A sense with a smaller share of the word's uses joins the one most like it.
_SMALLEST_SHARE = 0.03
_SPARE_WORDS = 10
# A short context says little about topics, so its cosine with a sense's neighbours counts too.
_SHARPNESS = 15


def senses(
    spaces: FittedSpaces, word: int, group: TopicGroup, top: int, context: str | None
) -> list[dict[str, Any]]:
    """Each sense's `topics`, `label`, `share` and `neighbours`, commonest first.

    Given a context with a known word, each also has a `probability`, and the likeliest is first.
    A word that no topic holds has one sense, from the global space.
    """
    uses = group.uses(np.array([word]))[0].astype(np.float64)
    topics = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    around, theta = _read(spaces, group, word, context)
    if not len(topics):
        whole = {"topics": [], "label": GLOBAL_LABEL, "share": 1.0}
        whole |= {"neighbours": neighbours(spaces, word, top)}
        return [whole if theta is None else whole | {"probability": 1.0}]
    shares = uses[topics] / uses.sum()
    cosines = [_cosines(group, topic, word) for topic in topics]
    found: list[dict[str, Any]] = []
    for members in _grouped(_overlaps(cosines), shares):
        # A neighbour that only some of a sense's topics hold counts for their share of it.
        scores = np.zeros(len(spaces.words))
        for member in members:
            words, values = cosines[member]
            scores[words] += values * shares[member] / shares[members].sum()
        sense = {
            "topics": topics[members].tolist(),
            "label": group.model.labels[topics[members[0]]],
            "share": float(shares[members].sum()),
            "neighbours": _nearest(spaces, word, np.where(scores == 0, -np.inf, scores), top),
        }
        if theta is not None:
            company = spaces.vectors[_largest(scores, _PROFILE)].astype(np.float32).sum(axis=0)
            fit = np.exp(_SHARPNESS * unit(company) @ around)
            sense["probability"] = float(theta[topics[members]].sum() * fit)
        found.append(sense)
    if theta is not None:
        total = sum(sense["probability"] for sense in found)
        found = [sense | {"probability": sense["probability"] / total} for sense in found]
    return sorted(found, key=lambda sense: -sense.get("probability", sense["share"]))


def neighbours(spaces: FittedSpaces, word: int, top: int) -> list[dict[str, Any]]:
    """The `word` and `similarity` of the nearest others in the global space."""
    scores = products(spaces.vectors, spaces.vectors[word])
    scores[word] = -np.inf
    return _nearest(spaces, word, scores, top)


def _read(
    spaces: FittedSpaces, group: TopicGroup, word: int, context: str | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The direction of the words around `word`, and their topics if any of them is known."""
    if not context:
        return np.empty(0), None
    contexts = Contexts(spaces, as_column([context]), as_column([""]))
    around = contexts.vectors(np.array([[word, word]], np.int32))[0, 0]
    return around, contexts.mixtures(group)[0, 0] if around.any() else None


def _cosines(group: TopicGroup, topic: int, word: int) -> tuple[np.ndarray, np.ndarray]:
    """The topic's other words, and their cosines with `word`."""
    space = group[topic]
    others = space.words != word
    return space.words[others], products(space.vectors, space.vectors[~others][0])[others]


def _largest(scores: np.ndarray, top: int) -> np.ndarray:
    """The places of the largest scores, in order; ties go to the earlier, commoner word."""
    floor = np.partition(scores, -top)[-top] if top < len(scores) else -np.inf
    places = np.flatnonzero((scores >= floor) & (scores > -np.inf))
    return places[np.argsort(-scores[places], kind="stable")[:top]]


def _nearest(spaces: FittedSpaces, word: int, scores: np.ndarray, top: int) -> list[dict[str, Any]]:
    if top < 1:
        raise InputError(f"top (--top) is {top}, which would list no word. Give 1 or more.")
    ids = np.append(word, _largest(scores, top + _SPARE_WORDS * (1 + top)))
    # Other forms of the word, or of a nearer neighbour, would fill the list and tell nothing.
    _, firsts = np.unique(families(spaces.words.take(ids), spaces.tokeniser), return_index=True)
    ids = ids[np.sort(firsts)[1 : top + 1]]
    pairs = zip(spaces.words.take(ids).to_pylist(), scores[ids].clip(-1, 1).tolist(), strict=True)
    return [{"word": word, "similarity": score} for word, score in pairs]


def _overlaps(cosines: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """(n, n): how alike topics' neighbours are. This works also where spaces are not aligned."""
    nearest = [words[_largest(values, _PROFILE)] for words, values in cosines]
    known = np.unique(np.concatenate(nearest))
    profiles = np.zeros((len(nearest), len(known)))
    for profile, words in zip(profiles, nearest, strict=True):
        profile[np.searchsorted(known, words)] = len(words) - np.arange(len(words))
    return unit(profiles) @ unit(profiles).T


def _grouped(overlaps: np.ndarray, shares: np.ndarray) -> list[list[int]]:
    """Average-linkage clustering, in which a topic weighs its share of the word's uses."""
    groups = [[index] for index in range(len(shares))]
    while len(groups) > 1:
        members = np.zeros((len(groups), len(shares)))
        for row, group in zip(members, groups, strict=True):
            row[group] = shares[group]
        sizes = members.sum(axis=1)
        linkage = members @ overlaps @ members.T / np.outer(sizes, sizes)
        np.fill_diagonal(linkage, -1)
        if linkage.max() >= _SAME_SENSE:
            pair = divmod(int(linkage.argmax()), len(groups))
        elif sizes.min() < _SMALLEST_SHARE:
            pair = int(sizes.argmin()), int(linkage[sizes.argmin()].argmax())
        else:
            break
        kept, joined = sorted(pair)
        groups[kept] = sorted(groups[kept] + groups.pop(joined))
    return groups
