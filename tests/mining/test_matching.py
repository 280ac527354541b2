import pickle

import numpy as np
import pytest
from mining_oracles import N_WORDS, block_of, random_documents, sets_of
from scipy.sparse import csr_array

from sparktopic.mining import matching
from sparktopic.mining.matching import Matcher


def random_tuples(n_words, count):
    rng = np.random.default_rng(0)
    drawn = (rng.choice(n_words, rng.integers(2, 7), replace=False) for _ in range(count))
    return list(dict.fromkeys(tuple(sorted(words.tolist())) for words in drawn))


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize("buffer", [0, 1 << 22])
def test_counts_equal_brute_force(monkeypatch, once, buffer):
    monkeypatch.setattr(matching, "_BUFFER", buffer)
    documents = random_documents(0, 30)
    documents.append([sentence for document in documents for sentence in document] * 2)
    assert len(documents[-1]) > 128
    tuples = random_tuples(N_WORDS - 10, 6_000)  # the last words are in no set
    expected = np.zeros((len(documents), len(tuples)))
    for row, document in zip(expected, documents, strict=True):
        for sentence in map(set, document):
            row += [sentence.issuperset(members) for members in tuples]

    matcher = pickle.loads(pickle.dumps(Matcher(sets_of(tuples, 6))))
    indptr, ids, counts = matcher.count(block_of(documents), once)
    matrix = csr_array((counts, ids, indptr), shape=expected.shape)
    np.testing.assert_array_equal(matrix.toarray(), expected > 0 if once else expected)
    assert matrix.has_canonical_format
    assert counts.all()
    assert (indptr.dtype, ids.dtype, counts.dtype) == (np.int64, np.int32, np.float32)


def test_one_huge_sentence_holds_every_set_once():
    tuples = random_tuples(20_000, 5_000)
    _, ids, counts = Matcher(sets_of(tuples, 6)).count(block_of([[[*range(20_000)] * 10]]), False)
    assert ids.tolist() == list(range(len(tuples)))
    assert set(counts) == {1}


@pytest.mark.parametrize("tuples", [[], [(0, 1)]])
@pytest.mark.parametrize("documents", [[], [[]], [[[0], [1]], [], [[5, 0]]]])
def test_documents_with_no_match_keep_an_empty_row(tuples, documents):
    indptr, ids, counts = Matcher(sets_of(tuples, 4)).count(block_of(documents), False)
    assert indptr.tolist() == [0] * (len(documents) + 1)
    assert len(ids) == len(counts) == 0
