import numpy as np
import pytest
from mining_oracles import (
    N_WORDS,
    assert_same,
    count_subsets,
    counts_of,
    frequent,
    gathered,
    local,
    pkl,
    random_documents,
    rules,
    sentences_of,
    tuples_of,
)

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.mining import miner, transactions
from sparktopic.mining.miner import MiningSettings, frequent_sets, mine
from sparktopic.mining.scoring import MAX_CONFIDENCE, MIN_LIFT
from sparktopic.mining.selection import within_budget
from sparktopic.mining.transactions import Census
from sparktopic.partitions import LocalPartitions


def mined(documents, n_words=N_WORDS, partitions=2, **settings):
    return mine(local(documents, partitions), n_words, MiningSettings(**settings))


def distinct_sentences(documents):
    return {frozenset(sentence) for sentence in sentences_of(documents)}


def assert_scored_on_distinct_sentences(sets, documents):
    sentences = distinct_sentences(documents)
    counts = count_subsets(sentences, 4)
    assert counts_of(sets).items() <= counts.items()
    expected = [pkl(members, counts, len(sentences)) for members in tuples_of(sets)]
    np.testing.assert_allclose(sets.pkl, expected)


@pytest.mark.parametrize("budget", [1, 7, 70, 700, 70_000])
def test_pruning_loses_no_set_that_plain_selection_would_choose(budget):
    documents = random_documents(0)
    everything = gathered(frequent_sets(local(documents), N_WORDS, MiningSettings(min_support=2)))
    sets = mined(documents, min_support=2, max_sets=budget, plain=True)
    assert len(sets) == min(budget, len(everything))
    assert (np.diff(sets.pkl) <= 0).all()
    for size in (2, 3, 4):
        chosen = sets.take(sets.sizes == size)
        assert_same(
            chosen, everything.take(np.flatnonzero(everything.sizes == size)[: len(chosen)])
        )


def test_each_size_has_a_share_and_passes_on_what_it_cannot_use():
    sets = mined(random_documents(0), min_support=2, plain=True, max_sets=10**6)
    assert np.bincount(within_budget(sets, 70).sizes).tolist() == [0, 0, 40, 20, 10]
    few_pairs = sets.take((sets.sizes > 2) | (np.cumsum(sets.sizes == 2) <= 10))
    assert np.bincount(within_budget(few_pairs, 70).sizes).tolist() == [0, 0, 10, 40, 20]


def test_cleaning_equals_brute_force():
    documents = random_documents(1, 300)
    sentences = distinct_sentences(documents)
    counts = count_subsets(sentences, 4)
    expected = {
        members
        for members in frequent(counts, 4)
        if all(
            both / (rest * word) >= MIN_LIFT - 1e-12
            and (len(members) == 2 or both / rest <= MAX_CONFIDENCE + 1e-12)
            for both, rest, word in rules(members, counts, len(sentences))
        )
    }
    settings = {"min_support": 4, "min_documents": 1}
    sets = mined(documents, max_sets=10**6, **settings)
    assert set(tuples_of(sets)) == expected
    assert_scored_on_distinct_sentences(sets, documents)
    assert_same(mined(documents, max_sets=35, **settings), within_budget(sets, 35))


def test_a_signature_makes_sets_only_without_cleaning():
    signature = [60, 61, 62, 63]
    documents = [[*document, signature] for document in random_documents(2)]
    assert tuple(signature) in tuples_of(mined(documents, 64, plain=True))
    assert mined(documents, 64).words.max() < 60


def test_a_set_from_one_document_and_its_copies_is_dropped():
    obsession = [[60, 61, word] for word in range(20)]
    documents = random_documents(2) + [obsession] * 10
    assert (60, 61) in tuples_of(mined(documents, 62, min_documents=1))
    assert (60, 61) not in tuples_of(mined(documents, 62, min_documents=2))
    assert (60, 61) in tuples_of(mined(documents, 62, min_documents=10, plain=True))
    assert (60, 61) not in tuples_of(mined(documents, 62, min_documents=11, plain=True))


def test_a_word_that_always_comes_along_adds_nothing():
    hong, kong, dollar = 60, 61, 62
    documents = random_documents(3) + [[[hong, kong, dollar, word]] for word in range(20)]
    found = tuples_of(mined(documents, 63))
    assert found[0] == (hong, kong)
    assert (hong, kong, dollar) not in found


def test_defaults_survive_a_huge_sentence():
    rng = np.random.default_rng(0)
    huge = [[rng.permutation(25_000).tolist()] for _ in range(5)]
    phrase = [[[25_000, 25_001, word]] for word in range(50)]
    assert tuples_of(mined(huge + phrase, 25_002))[0] == (25_000, 25_001)


@pytest.mark.parametrize("partitions", [1, 4])
def test_ties_go_to_the_lower_words(partitions):
    documents = [[[6, 7]], [[2, 3]], [[4, 5]], [[0, 1]]]
    sets = mined(documents, 8, partitions, min_support=1, max_sets=2)
    assert tuples_of(sets) == [(0, 1), (2, 3)]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("partitions", [2, 7, 64])
def test_partitions_and_row_order_change_nothing(monkeypatch, plain, partitions):
    monkeypatch.setattr(miner, "_SPARE_PLACES", 5)
    documents = random_documents(4)
    expected = mined(documents, partitions=1, max_sets=90, plain=plain)
    assert len(expected) == 90
    monkeypatch.setattr(transactions, "_TASK_TOKENS", 500)
    assert_same(mined(documents[::-1], N_WORDS, partitions, max_sets=90, plain=plain), expected)


def test_a_sample_finds_the_best_sets_and_they_get_exact_counts(monkeypatch):
    documents = random_documents(5, 1_500)
    unsampled = mined(documents, max_sets=140)
    monkeypatch.setattr(miner, "SAMPLE_TOKENS", 10_000)
    monkeypatch.setattr(miner, "_SPARE_PLACES", 50)
    sets = mined(documents, max_sets=140)
    assert_scored_on_distinct_sentences(sets, documents)
    assert tuples_of(sets)[:3] == tuples_of(unsampled)[:3]
    assert len(set(tuples_of(sets)) & set(tuples_of(unsampled))) >= 105
    assert_same(mined(documents[::-1], partitions=5, max_sets=140), sets)


def test_one_huge_document_is_sampled_by_sentence(monkeypatch):
    documents = [[sentence for each in random_documents(5, 1_500) for sentence in each]]
    unsampled = mined(documents, max_sets=140)
    searched, search = [], miner._search
    monkeypatch.setattr(miner, "SAMPLE_TOKENS", 10_000)
    monkeypatch.setattr(miner, "_search", lambda *given: searched.append(given) or search(*given))
    sets = mined(documents, max_sets=140)
    assert 0 < searched[0][1].tokens < 11_000
    assert_scored_on_distinct_sentences(sets, documents)
    assert tuples_of(sets)[:3] == tuples_of(unsampled)[:3]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("documents", [[], [[], []], [[[0]], [[1], [1]]], [[[0, 1]]]])
def test_a_corpus_with_no_sets_gives_none(documents, plain):
    assert mined(documents, plain=plain).words.shape == (0, 4)


def test_no_blocks_and_no_words_give_no_sets():
    assert len(mine(LocalPartitions([]), 0, MiningSettings())) == 0
    assert len(gathered(frequent_sets(LocalPartitions([]), 0, MiningSettings()))) == 0


def test_defaults_follow_the_size_of_the_corpus():
    def defaults(sentences, documents, **given):
        settings = MiningSettings(**given)
        census = Census(np.full(10, sentences), sentences, documents, 45 * sentences)
        return (
            settings.support_for(census),
            settings.documents_for(census),
            settings.budget_for(census),
        )

    assert defaults(3, 1) == (2, 1, 1_000)
    assert defaults(3_000, 300) == (3, 3, 1_000)
    assert defaults(3_000_000_000, 30_000_000) == (288, 20, 100_000)
    assert defaults(3_000, 300, min_support=2)[:2] == (2, 2)


def test_progress_reaches_its_total():
    reports = []
    with progress.listening(lambda *report: reports.append(report)):
        mined(random_documents(0))
    assert [done for _, done, _ in reports] == list(range(reports[0][2] + 1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_size", 1),
        ("max_size", 7),
        ("max_size", None),
        ("min_support", 0),
        ("min_support", 0.01),
        ("max_sets", -1),
        ("max_sets", True),
        ("min_documents", "3"),
    ],
)
def test_an_impossible_setting_names_its_option(name, value):
    with pytest.raises(InputError, match="--" + name.replace("_", "-")):
        MiningSettings(**{name: value})
