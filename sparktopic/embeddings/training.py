"""From tokenised text and topic models to fitted spaces."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from sparktopic import progress
from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.embeddings.finishing import Axes, finished
from sparktopic.embeddings.global_space import train_global
from sparktopic.embeddings.routing import Routed, count_routed, route
from sparktopic.embeddings.sentences import families, original_of
from sparktopic.embeddings.settings import SpaceSettings
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.embeddings.topic_spaces import Origin, train_topics
from sparktopic.embeddings.vector_files import VectorFile
from sparktopic.embeddings.weights import Weights
from sparktopic.errors import InputError
from sparktopic.partitions import Partitions
from sparktopic.text.corpus import Sizes
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokenised
from sparktopic.text.vocabulary import choose_vocabulary
from sparktopic.topics.fitted import FittedTopics


def fit_spaces(
    parts: Partitions[Tokenised],
    sizes: Sizes,
    models: Sequence[FittedTopics],
    settings: SpaceSettings,
    given: VectorFile | None = None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> FittedSpaces:
    """Train on cached parts that have their original sentences, and release them.

    The models share one encoder, whose tokeniser made the parts, and differ in k.
    """
    progress.report("Routing sentences")
    models = sorted(models, key=lambda model: model.k)
    limits = TextSettings(min_df=1, max_vocab=settings.max_words)
    originals, repeats = parts.map(original_of), models[0].encoder.repeats
    words = choose_vocabulary(originals, repeats, limits, sizes.documents, sizes.spellings).words
    over_words = [model.without_sets() for model in models]
    send = partial(route, words=words, models=over_words, threshold=settings.threshold)
    routed = parts.map(send).cache()
    try:
        n_topics = sum(model.k for model in models)
        totals = routed.sum(partial(count_routed, n_words=len(words), n_topics=n_topics))
        parts.release()
        counts, topic_sizes = np.split(totals, [len(words)])
        return _train(
            routed, words, counts, models, topic_sizes, settings, given, sizes.documents, checkpoint
        )
    finally:
        routed.release()


def _train(
    routed: Partitions[Routed],
    words: pa.Array,
    counts: np.ndarray,
    models: Sequence[FittedTopics],
    topic_sizes: np.ndarray,
    settings: SpaceSettings,
    given: VectorFile | None,
    documents: int,
    checkpoint: Checkpoint,
) -> FittedSpaces:
    tokens = int(counts.sum())
    share = min(1.0, (settings.global_words or np.inf) / tokens)
    # A word that the global model's sample lacks would keep a random vector.
    n_words = int(np.count_nonzero(counts * share >= settings.min_count))
    if n_words < 2:
        raise InputError(
            f"The corpus is too small for word2vec: of its {tokens:,} words, {n_words} occur "
            f"{settings.min_count} times or more. Lower minCount (--min-count), or add documents."
        )
    words, counts = words[:n_words], counts[:n_words]
    tokeniser = models[0].encoder.tokeniser
    if given:
        words = given.extend(words, tokeniser, settings.max_words)
        counts = np.pad(counts, (0, len(words) - n_words))
        start, movable = given.start(words, tokeniser, settings.seed)
    else:
        start = Weights.random(n_words, settings.dimensions, settings.seed)
        movable = np.ones(n_words, bool)
    if saved := checkpoint.load("global"):
        weights = Weights(**saved[1])
    else:
        weights = train_global(routed, n_words, share, start, movable, settings)
        checkpoint.save("global", {}, vars(weights))

    axes = Axes.of(weights) if settings.combine and not given else None
    family = families(words, tokeniser)
    vectors = finished(weights, axes, family, counts)
    adapted_from = weights.take(np.arange(n_words)).astype(np.float16) if settings.adapt else None
    del weights, start, saved
    origin = Origin(n_words, vectors.shape[1], adapted_from, axes, family)
    groups = train_topics(routed, models, topic_sizes, origin, settings, checkpoint)
    summary = {
        "documents": documents,
        "tokens": tokens,
        "global_share": share,
        "routed_tokens": int(topic_sizes.sum()),
    }
    return FittedSpaces(pa.concat_arrays([words]), counts, vectors, groups, settings.adapt, summary)
