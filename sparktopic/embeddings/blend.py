"""The default metric."""

from __future__ import annotations

import numpy as np

from sparktopic.embeddings.comparison import Comparison


def blend(pairs: Comparison) -> np.ndarray:
    """The global cosine, averaged with the best topic's."""
    cosines = np.column_stack([pairs.overall, *map(pairs.by_topic, pairs.spaces.groups)])
    return (pairs.overall + np.fmax.reduce(cosines, axis=1)) / 2
