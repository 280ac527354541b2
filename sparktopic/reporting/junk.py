"""Topics that are probably no subject at all."""

import numpy as np

INCOHERENT, GENERAL = "junk: incoherent", "junk: general words"
# With fewer documents' worth of a topic, its words may fail to meet by chance.
_FEWEST_DOCUMENTS = 10
# A general topic has a part in over half of the documents, this Bhattacharyya coefficient with
# the other topics' words, and under half the median coherence. Good broad topics meet one or two.
_LIKE_THE_REST = 0.6
# In texts of a few words most pairs never meet, and good topics score below zero too.
_BELOW_MEDIAN = 0.1


def reasons(
    word_counts: np.ndarray, npmi: np.ndarray, documents: np.ndarray, reach: np.ndarray
) -> list[str]:
    """For each topic `GENERAL`, `INCOHERENT` or "".

    documents : (k,), the documents' mixtures added up
    reach : (k,), the share of documents in which a topic has a part
    """
    rest = np.maximum(word_counts.sum(axis=1, keepdims=True) - word_counts, 0)
    sizes = word_counts.sum(axis=0, dtype=np.float64) * rest.sum(axis=0, dtype=np.float64)
    likeness = np.sqrt(word_counts * rest).sum(axis=0) / np.sqrt(np.maximum(sizes, 1e-30))
    general = (reach > 0.5) & (likeness > _LIKE_THE_REST) & (npmi < np.median(npmi) / 2)
    incoherent = npmi < min(0, np.median(npmi) - _BELOW_MEDIAN)
    found = np.select([general, incoherent], [GENERAL, INCOHERENT], "")
    return np.where(documents >= _FEWEST_DOCUMENTS, found, "").tolist()
