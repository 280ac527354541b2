"""Renaming and merging the topics of a fitted model."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral

import numpy as np

from sparktopic.errors import InputError
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.seeds import Seeds

# A topic's id, or its label.
Topic = int | str


def renamed(fitted: FittedTopics, names: Mapping[Topic, str]) -> FittedTopics:
    """The model with these names as labels. An empty name brings back the model's own label."""
    if not isinstance(names, Mapping) or not all(isinstance(x, str) for x in names.values()):
        raise InputError('Give the names as a dict from topics to text, such as {3: "Oil"}.')
    given = {id_of(fitted, topic): name.strip() for topic, name in names.items()}
    kept = {topic: name for topic, name in {**fitted.names, **given}.items() if name}
    for name, count in Counter(kept.values()).items():
        if count > 1:
            raise InputError(
                f"{count} topics would be named {name!r}, and could not be told apart. Merge "
                "them, or give each its own name."
            )
    return replace(fitted, names=kept)


def ids_after_merging(fitted: FittedTopics, groups: Iterable[Iterable[Topic]]) -> np.ndarray:
    """int64 (k,): each topic's new id. A group takes its first topic's place, and gaps close."""
    listed = list(groups)
    # One group may come without its outer list.
    if all(isinstance(topic, Integral | str) for topic in listed):
        listed = [listed] if listed else []  # type: ignore[list-item]
    places = np.arange(fitted.k)
    for group in listed:
        is_list = isinstance(group, Iterable) and not isinstance(group, str)
        members = sorted({id_of(fitted, topic) for topic in group}) if is_list else []
        if len(members) < 2:
            raise InputError(
                f"A merge joins two or more topics, and {group!r} does not name so many. Give "
                "groups such as [[1, 4], [2, 7]], or --merge 1,4."
            )
        places[np.isin(places, places[members])] = places[members].min()
    return np.unique(places, return_inverse=True)[1]


def merged(fitted: FittedTopics, groups: Iterable[Iterable[Topic]]) -> FittedTopics:
    """The model with each group's counts added up. It has the name of its first named topic."""
    ids = ids_after_merging(fitted, groups)
    joins = np.eye(ids.max() + 1, dtype=np.float32)[ids]
    seeds = np.unique([fitted.seeds.words, ids[fitted.seeds.topics]], axis=1)
    return replace(
        fitted,
        counts=fitted.counts @ joins,
        alpha=fitted.alpha @ joins,
        shared_use=joins.T @ fitted.shared_use @ joins,
        names={int(ids[topic]): name for topic, name in sorted(fitted.names.items())[::-1]},
        seeds=Seeds(seeds[0], seeds[1]),
    )


def id_of(fitted: FittedTopics, topic: Topic) -> int:
    if isinstance(topic, str) and topic.strip().isdecimal():
        topic = int(topic)
    if isinstance(topic, Integral) and 0 <= int(topic) < fitted.k:
        return int(topic)
    if isinstance(topic, str) and fitted.labels.count(topic.strip()) == 1:
        return fitted.labels.index(topic.strip())
    raise InputError(
        f"The model has no topic {topic!r}. Give an id from 0 to {fitted.k - 1}, or one topic's "
        "label, as `sparktopic topics` lists them."
    )
