"""One scorer for every tool, from its (n_words, k) topic-word matrix alone."""

import numpy as np
import pandas as pd

from sparktopic.partitions import LocalPartitions, local_cores
from sparktopic.topics import quality
from sparktopic.topics.counts import Counts
from sparktopic.topics.description import top_rows


def perplexity(topic_words: np.ndarray, held_out: Counts) -> float:
    data = LocalPartitions(held_out.split(local_cores()))
    return round(quality.complete_documents(data, topic_words).perplexity, 1)


def npmi(topic_words: np.ndarray, counts: Counts) -> float:
    top_words = top_rows(topic_words, quality.COHERENCE_WORDS)
    coherence = quality.coherence(LocalPartitions([counts]), top_words, len(topic_words))
    return round(float(coherence.npmi.mean()), 4)


def nmi(topic_words: np.ndarray, counts: Counts, labels: pd.Series) -> float:
    """How well the main topics agree with the labels, over documents with a label and a word."""
    from sklearn.metrics import normalized_mutual_info_score

    usable = labels.notna().to_numpy() & (np.diff(counts.indptr) > 0)
    theta = quality.scoring_mixtures(counts.take(usable), quality.scoring_parameters(topic_words))
    return round(normalized_mutual_info_score(labels[usable].tolist(), theta.argmax(axis=1)), 4)
