import numpy as np
import pytest
from mining_oracles import (
    N_WORDS,
    assert_same,
    block_of,
    count_subsets,
    counts_of,
    frequent,
    gathered,
    local,
    pkl,
    random_documents,
    sentences_of,
    tuples_of,
)

from sparktopic.errors import InputError
from sparktopic.mining import miner, shards, transactions
from sparktopic.mining.growth import shard_prefixes
from sparktopic.mining.miner import MiningSettings, frequent_sets, mine


def all_sets(documents, n_words=N_WORDS, partitions=2, **settings):
    return gathered(
        frequent_sets(local(documents, partitions), n_words, MiningSettings(**settings))
    )


@pytest.mark.parametrize("max_size", range(2, 7))
@pytest.mark.parametrize("min_support", [1, 2, 9])
def test_sets_counts_and_pkl_equal_brute_force(max_size, min_support):
    documents = random_documents(max_size)
    sentences = sentences_of(documents)
    counts = count_subsets(sentences, max_size)
    sets = all_sets(documents, partitions=3, max_size=max_size, min_support=min_support)
    assert counts_of(sets) == frequent(counts, min_support)
    expected = [pkl(members, counts, len(sentences)) for members in tuples_of(sets)]
    np.testing.assert_allclose(sets.pkl, expected, rtol=1e-9, atol=1e-15)
    assert (sets.words.dtype, sets.counts.dtype) == (np.int32, np.int64)


def test_sets_and_counts_equal_pyfim():
    fim = pytest.importorskip("fim")
    documents = random_documents(0, 2_000)
    theirs = fim.fpgrowth(sentences_of(documents), target="s", supp=-5, zmin=2, zmax=5)
    ours = counts_of(all_sets(documents, max_size=5, min_support=5))
    assert ours == {tuple(sorted(members)): count for members, count in theirs}


def test_more_shards_smaller_pieces_and_too_little_room_change_nothing(monkeypatch):
    documents = random_documents(1)
    expected = all_sets(documents, min_support=2)
    monkeypatch.setattr(shards, "_SHARD_WORDS", 100)
    monkeypatch.setattr(shards, "_FIRST_ROOM", 200)
    monkeypatch.setattr(transactions, "_PIECE_TOKENS", 150)
    assert_same(all_sets(documents, min_support=2), expected)


def test_identical_prefixes_travel_once_with_a_weight():
    block = block_of([[[0, 2, 3], [0, 2, 5], [0, 2, 4, 5], [0, 2, 3]]])
    sent = dict(shard_prefixes(block, np.arange(6) != 4, n_shards=2))
    assert (sent[0].words.tolist(), sent[0].tags.tolist()) == ([0, 2], [4])
    assert (sent[1].words.tolist(), sent[1].tags.tolist()) == ([0, 2, 3, 0, 2, 5], [2, 2])


def test_a_word_repeated_in_a_sentence_counts_once():
    new, york, jersey, other = range(4)
    sets = all_sets([[[new, york, new, jersey], [other]]], min_support=1)
    assert counts_of(sets) == {(0, 1): 1, (0, 2): 1, (1, 2): 1, (0, 1, 2): 1}
    np.testing.assert_allclose(sets.pkl, 0.5 * np.log(2))


def test_a_repeated_long_sentence_gives_only_sets_up_to_the_size_cap():
    sets = all_sets([[list(range(40))]] * 30, min_support=20)
    assert np.bincount(sets.sizes).tolist() == [0, 0, 780, 9_880, 91_390]
    assert set(sets.counts) == {30}


@pytest.mark.parametrize("function", [frequent_sets, mine])
def test_an_explosion_of_sets_stops_with_advice(function):
    blocks = local([[list(range(300))]] * 3)
    with pytest.raises(InputError, match=r"10,000,000 frequent sets.*--min-support.*--max-size"):
        function(blocks, 300, MiningSettings(max_size=6, min_support=2, plain=True))


@pytest.mark.parametrize("partitions", [1, 5])
def test_the_limit_is_on_the_total_and_max_sets_lifts_it(monkeypatch, partitions):
    documents = random_documents(2)
    total = len(all_sets(documents, min_support=3))
    monkeypatch.setattr(miner, "SET_LIMIT", total - 1)
    with pytest.raises(InputError, match="--max-sets"):
        all_sets(documents, partitions=partitions, min_support=3)
    assert len(all_sets(documents, partitions=partitions, min_support=3, max_sets=total)) == total


def test_a_long_search_stops_with_advice(monkeypatch):
    monkeypatch.setattr(miner, "STEP_LIMIT", 1_000)
    monkeypatch.setattr(miner, "STEPS_PER_TOKEN", 0)
    with pytest.raises(InputError, match="1,000 steps"):
        all_sets(random_documents(2), min_support=3)


def test_the_default_support_rises_until_the_sets_fit(monkeypatch):
    documents = random_documents(3)
    monkeypatch.setattr(miner, "SET_LIMIT", 200)
    sets = all_sets(documents)
    assert 0 < len(sets) <= 200
    counts = count_subsets(sentences_of(documents), 4)
    assert counts_of(sets) == frequent(counts, sets.counts.min())
