"""The global model: a bounded sample of the corpus, trained on the driver's cores."""

import numpy as np

from sparktopic import progress
from sparktopic.embeddings import skipgram, word2vec
from sparktopic.embeddings.lines import as_lines, sampled, word_counts
from sparktopic.embeddings.routing import Routed
from sparktopic.embeddings.settings import SpaceSettings
from sparktopic.embeddings.weights import Weights
from sparktopic.partitions import Partitions, local_cores
from sparktopic.spool import spooled


def train_global(
    routed: Partitions[Routed],
    n_words: int,
    share: float,
    start: Weights,
    movable: np.ndarray,
    settings: SpaceSettings,
) -> Weights:
    """Train the first `n_words` rows of `start` on `share` of the text, and return all rows."""
    is_skipgram, seed = settings.overall.architecture == "skipgram", settings.seed

    def sample(part: Routed) -> np.ndarray:
        # Skip-gram's windows reach into the next sentence, which tells more about relatedness.
        block = part.block
        offsets = block.token_offsets if is_skipgram else block.sentence_offsets
        longest = skipgram.LONGEST_LINE if is_skipgram else word2vec.LONGEST_LINE
        rows = np.arange(len(offsets) - 1)
        return sampled(as_lines(block.tokens, offsets, rows, n_words, longest), share, seed)

    progress.report(skipgram.STAGE)
    lines = spooled(routed.map(sample).stream(), np.int32)
    if not len(lines):
        return start
    schedule = settings.global_schedule(len(lines))
    threads = min(local_cores(), routed.cores * routed.threads)
    words = np.arange(n_words)
    first, movable = start.take(words), movable[:n_words]
    if is_skipgram:
        trained = skipgram.train_skipgram(lines, first, movable, schedule, threads, seed)
    else:
        counts = np.maximum(word_counts(lines, n_words), 1)
        trained = word2vec.train_word2vec(
            lines, counts, words, first, schedule, threads, seed, movable
        )
    start.inputs[:n_words], start.outputs[:n_words] = trained.inputs, trained.outputs
    return start
