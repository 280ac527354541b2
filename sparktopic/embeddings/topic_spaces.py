"""One task for each topic: its sentences arrive by a shuffle, and its space goes to the driver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from threadpoolctl import threadpool_limits

from sparktopic import progress
from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.embeddings.finishing import Axes, finished
from sparktopic.embeddings.groups import Space, TopicGroup
from sparktopic.embeddings.lines import as_lines, sampled, word_counts
from sparktopic.embeddings.routing import Routed
from sparktopic.embeddings.settings import SpaceSettings
from sparktopic.embeddings.weights import Weights
from sparktopic.embeddings.word2vec import LONGEST_LINE, train_word2vec
from sparktopic.partitions import Partitions
from sparktopic.spool import Spool, spooled
from sparktopic.topics.fitted import FittedTopics

# With fewer words than this, most negatives would be a word's true neighbours.
_FEWEST_WORDS = 10
_TOPICS_PER_CORE = 2


@dataclass(frozen=True)
class Origin:
    """What topics start from.

    weights : the global model, or None to train from scratch
    axes : those of the global space, or None if it has the input vectors alone
    families : int32 (n_words,), equal for words with one stem
    """

    n_words: int
    dimensions: int
    weights: Weights | None
    axes: Axes | None
    families: np.ndarray


def train_topics(
    routed: Partitions[Routed],
    models: Sequence[FittedTopics],
    sizes: np.ndarray,
    origin: Origin,
    settings: SpaceSettings,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> list[TopicGroup]:
    """Train every topic of every model, largest first. `sizes` has each one's number of words."""
    progress.report("Training the topics' spaces")
    shares = np.minimum(1, (settings.topic_words or np.inf) / np.maximum(sizes, 1))
    train = partial(_train, shares=shares, origin=origin, settings=settings, threads=routed.threads)
    groups = [_Arrivals(model, origin.dimensions) for model in models]
    places = [(group, topic) for group in groups for topic in range(group.model.k)]
    waiting = []
    for index in np.argsort(-sizes, kind="stable").tolist():
        group, topic = places[index]
        if saved := checkpoint.load(f"topic{index}"):
            group.add(topic, Space(**saved[1]) if saved[1] else None, saved[0]["note"])
        else:
            waiting.append(index)

    # Spaces reach the driver when their job ends, so a checkpoint needs several jobs.
    wave = _TOPICS_PER_CORE * routed.cores if checkpoint.path else len(sizes)
    for start in range(0, len(waiting), wave):
        order = waiting[start : start + wave]
        deal = partial(
            _deal, order=order, shares=shares, n_words=origin.n_words, seed=settings.seed
        )
        # Tasks that run as threads of this process set and restore one BLAS limit, in any order.
        with threadpool_limits(routed.threads):
            spaces = routed.map_partitions(deal).shuffle(len(order)).map_partitions(train)
        for index, space, note in spaces.stream():
            group, topic = places[index]
            group.add(topic, space, note)
            checkpoint.save(f"topic{index}", {"note": note}, vars(space) if space else {})
    return [group.finish() for group in groups]


def _deal(
    parts: Iterator[Routed], order: list[int], shares: np.ndarray, n_words: int, seed: int
) -> Iterator[tuple[int, tuple[int, np.ndarray]]]:
    """Spark starts tasks in the order of their partitions, so a topic's key is its rank."""
    for part in parts:
        tokens, offsets = part.block.tokens, part.block.sentence_offsets
        for rank, topic in enumerate(order):
            lines = as_lines(tokens, offsets, part.of_topic(topic), n_words, LONGEST_LINE)
            if len(lines := sampled(lines, shares[topic], seed)):
                yield rank, (topic, lines)


def _train(
    pieces: Iterator[tuple[int, np.ndarray]],
    shares: np.ndarray,
    origin: Origin,
    settings: SpaceSettings,
    threads: int,
) -> Iterator[tuple[int, Space | None, str]]:
    """One topic's space, or why it has none."""
    if (first := next(pieces, None)) is None:
        return
    topic = first[0]
    lines = spooled((piece for _, piece in chain([first], pieces)), np.int32)
    counts = word_counts(lines, origin.n_words)
    words = np.flatnonzero(counts >= settings.min_count).astype(np.int32)
    if len(words) < _FEWEST_WORDS:
        note = (
            f"its sentences have {counts.sum():,} words, of which {len(words)} occur "
            f"{settings.min_count} times or more (minCount); a space needs {_FEWEST_WORDS}"
        )
        yield topic, None, note
        return
    seed = settings.seed + topic + 1
    if origin.weights:
        start = origin.weights.take(words)
    else:
        start = Weights.random(len(words), origin.dimensions, seed)
    trained = train_word2vec(lines, counts, words, start, settings.topic, threads, seed)
    with threadpool_limits(threads):
        axes = origin.axes if origin.weights or not origin.axes else Axes.of(trained)
        vectors = finished(trained, axes, origin.families[words], counts[words])
    uses = (counts[words] / shares[topic]).astype(np.float32)
    yield topic, Space(words, uses, vectors), ""


class _Arrivals:
    """One model's spaces, which wait on the driver's disk."""

    def __init__(self, model: FittedTopics, dimensions: int) -> None:
        self.model = model
        self._dimensions = dimensions
        self._notes = ["no sentence is about this topic"] * model.k
        self._spans = np.zeros((model.k, 2), np.int64)
        self._words, self._counts = Spool(np.int32), Spool(np.float32)
        self._vectors = Spool(np.float16)

    def add(self, topic: int, space: Space | None, note: str) -> None:
        self._notes[topic] = note
        if space:
            self._spans[topic] = self._spans.max() + np.array([0, len(space.words)])
            self._words.append(space.words)
            self._counts.append(space.counts)
            self._vectors.append(space.vectors)

    def finish(self) -> TopicGroup:
        words, counts = self._words.finish(), self._counts.finish()
        vectors = self._vectors.finish().reshape(-1, self._dimensions)
        return TopicGroup(self.model, self._spans, words, counts, vectors, self._notes)
