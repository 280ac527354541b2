"""The similarity metrics. Each gives NaN for a pair with an unknown word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparktopic.embeddings.blend import blend
from sparktopic.embeddings.comparison import Comparison
from sparktopic.embeddings.groups import LEAST_POSTERIOR, TopicGroup
from sparktopic.embeddings.regression import features
from sparktopic.errors import InputError

DEFAULT = "blend"
CONTEXTUAL = ("avgsimc", "maxsimc")


def _weighted(pairs: Comparison, cosines: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean over topics that hold both words, or the global cosine if none does."""
    weights = np.where(np.isnan(cosines), 0, weights)
    totals = weights.sum(axis=1)
    sums = (np.nan_to_num(cosines) * weights).sum(axis=1)
    return np.divide(sums, totals, out=pairs.overall.copy(), where=totals > 0)


def _best(pairs: Comparison, cosines: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """The cosine in the topic of most merit that holds both words. NaN merit rules a topic out."""
    allowed = ~np.isnan(cosines + merits)
    topics = np.where(allowed, merits, -np.inf).argmax(axis=1)
    return np.where(allowed.any(axis=1), cosines[np.arange(len(topics)), topics], pairs.overall)


def _candidates(pairs: Comparison, group: TopicGroup, others: float) -> np.ndarray:
    assert pairs.contexts
    theta = pairs.contexts.joined_mixtures(group)
    return np.where(theta > LEAST_POSTERIOR, theta, others)


def _avgsim(pairs: Comparison, group: TopicGroup) -> np.ndarray:
    return _weighted(pairs, pairs.by_topic(group), np.ones(group.k))


def _maxsim(pairs: Comparison, group: TopicGroup) -> np.ndarray:
    cosines = pairs.by_topic(group)
    return _best(pairs, cosines, cosines)


def _avgsimc(pairs: Comparison, group: TopicGroup) -> np.ndarray:
    return _weighted(pairs, pairs.by_topic(group), _candidates(pairs, group, 0))


def _maxsimc(pairs: Comparison, group: TopicGroup) -> np.ndarray:
    return _best(pairs, pairs.by_topic(group), _candidates(pairs, group, np.nan))


_OF_ONE_GROUP: dict[str, Callable[[Comparison, TopicGroup], np.ndarray]] = {
    "avgsim": _avgsim,
    "maxsim": _maxsim,
    "avgsimc": _avgsimc,
    "maxsimc": _maxsimc,
}
FUSED = tuple(f"fuse-{name}" for name in _OF_ONE_GROUP)
NAMES = (DEFAULT, "global", *_OF_ONE_GROUP, "lr", "fuse", *FUSED)


@dataclass(frozen=True)
class Metric:
    """`blend`, `lr` and Fuse use all topic models, and the others the one with most topics."""

    name: str = DEFAULT

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name.lower())
        if self.name not in NAMES:
            raise InputError(
                f"The metric {self.name!r} is not known. Choose one of {', '.join(NAMES)}."
            )

    def __call__(self, pairs: Comparison) -> np.ndarray:
        """float64 (n_pairs,)."""
        groups = pairs.spaces.groups
        if self.name == "global":
            return pairs.overall
        if self.name == DEFAULT:
            return blend(pairs)
        if self.name == "lr":
            return _lr(pairs)
        if self.name == "fuse":
            return _fused("avgsimc" if pairs.contexts else "maxsim", pairs, groups)
        if self.name in FUSED:
            return _fused(self.name.removeprefix("fuse-"), pairs, groups)
        return _fused(self.name, pairs, groups[-1:])


def _lr(pairs: Comparison) -> np.ndarray:
    if pairs.spaces.regression is None:
        raise InputError(
            "The metric lr learns its weights from rated pairs, and has none for these topics. "
            "Give some to with_ratings (--rated FILE), or choose another metric."
        )
    return pairs.spaces.regression.predict(features(pairs))


def _fused(name: str, pairs: Comparison, groups: Sequence[TopicGroup]) -> np.ndarray:
    if name in CONTEXTUAL and not pairs.contexts:
        raise InputError(
            f"The metric {name} weighs topics by a context, and there is none. Give one "
            f"(--context, or a column context1), or choose {name[:-1]}."
        )
    return np.max([_OF_ONE_GROUP[name](pairs, group) for group in groups], axis=0)
