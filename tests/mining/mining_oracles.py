"""Seeded corpora as lists, and plain Python versions of what mining computes."""

import math
from collections import Counter
from itertools import combinations

import numpy as np

from sparktopic.mining.sets import WordSets
from sparktopic.partitions import LocalPartitions
from sparktopic.text.blocks import Block, offsets_of

N_WORDS = 60


def random_documents(seed, n_documents=120):
    """Documents on four themes, with repeated words, repeated sentences and empty documents."""
    rng = np.random.default_rng(seed)
    themes = rng.dirichlet(np.full(N_WORDS, 0.15), size=4)
    documents = []
    for _ in range(n_documents):
        theme = themes[rng.integers(4)]
        lengths = rng.integers(1, 11, size=rng.integers(0, 9))
        documents.append([rng.choice(N_WORDS, length, p=theme).tolist() for length in lengths])
    return documents + documents[:5]


def sentences_of(documents):
    return [sentence for document in documents for sentence in document]


def block_of(documents):
    sentences = sentences_of(documents)
    return Block(
        np.array([word for sentence in sentences for word in sentence], np.int32),
        offsets_of(np.array([len(sentence) for sentence in sentences], np.int64)),
        offsets_of(np.array([len(document) for document in documents], np.int64)),
    )


def blocks_of(documents, count):
    return [block_of(documents[start::count]) for start in range(count)]


def local(documents, count=2):
    return LocalPartitions(blocks_of(documents, count), count)


def sets_of(tuples, max_size):
    words = np.full((len(tuples), max_size), -1, np.int32)
    for row, members in zip(words, tuples, strict=True):
        row[: len(members)] = members
    return WordSets.unscored(words, np.zeros(len(tuples), np.int64))


def tuples_of(sets):
    return [tuple(word for word in row if word >= 0) for row in sets.words.tolist()]


def counts_of(sets):
    counts = dict(zip(tuples_of(sets), sets.counts.tolist(), strict=True))
    assert len(counts) == len(sets)
    return counts


def gathered(partitions):
    return WordSets.concatenate(partitions.collect()).best_first()


def assert_same(left, right):
    np.testing.assert_array_equal(left.words, right.words)
    np.testing.assert_array_equal(left.counts, right.counts)
    np.testing.assert_array_equal(left.pkl, right.pkl)


def count_subsets(sentences, max_size):
    """The sentences that hold each set of 1 to `max_size` words."""
    return Counter(
        subset
        for sentence in sentences
        for size in range(1, max_size + 1)
        for subset in combinations(sorted(set(sentence)), size)
    )


def frequent(counts, min_support):
    return {key: count for key, count in counts.items() if len(key) > 1 and count >= min_support}


def rules(members, counts, n_sentences):
    """p(A, w), p(A) and p(w) for each rule A => w of a set."""
    for word in members:
        rest = tuple(other for other in members if other != word)
        yield tuple(counts[key] / n_sentences for key in (members, rest, (word,)))


def pkl(members, counts, n_sentences):
    return max(
        both * math.log(both / (rest * word))
        for both, rest, word in rules(members, counts, n_sentences)
    )
