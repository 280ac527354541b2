"""Topics that are probably no subject at all."""

import numpy as np

INCOHERENT, GENERAL = "junk: incoherent", "junk: general words"
# With fewer documents' worth of a topic, its words may fail to meet by chance.
_FEWEST_DOCUMENTS = 10
# A topic is general above this Bhattacharyya coefficient with the words of all other topics,
# if its coherence is also under this part of the median. Good broad topics meet one condition.
_LIKE_THE_REST = 0.6
_OF_MEDIAN = 0.5


def reasons(word_counts: np.ndarray, npmi: np.ndarray, documents: np.ndarray) -> list[str]:
    """For each topic `GENERAL`, `INCOHERENT` or "". `documents` has the sums of the mixtures."""
    rest = np.maximum(word_counts.sum(axis=1, keepdims=True) - word_counts, 0)
    sizes = word_counts.sum(axis=0, dtype=np.float64) * rest.sum(axis=0, dtype=np.float64)
    likeness = np.sqrt(word_counts * rest).sum(axis=0) / np.sqrt(np.maximum(sizes, 1e-30))
    general = (likeness > _LIKE_THE_REST) & (npmi < _OF_MEDIAN * np.median(npmi))
    found = np.select([general, npmi < 0], [GENERAL, INCOHERENT], "")
    return np.where(documents >= _FEWEST_DOCUMENTS, found, "").tolist()
