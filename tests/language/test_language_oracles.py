"""The kernels against plain Python."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from language_texts import frame_of, planted

import sparktopic as st
from sparktopic.language import set_rules, triggers
from sparktopic.language.followers import count_followers
from sparktopic.language.gate import Gate
from sparktopic.language.lsa import latent_vectors
from sparktopic.language.pair_selection import close_pairs
from sparktopic.language.questions import Answers, Questions
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import LocalPartitions
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.corpus import Corpus
from sparktopic.text.settings import TextSettings
from sparktopic.topics.counts import count_features


def block_of(documents):
    sentences = [sentence for document in documents for sentence in document]
    tokens = np.array([word for sentence in sentences for word in sentence], np.int32)
    return Block(tokens, *(offsets_of(np.array(list(map(len, x)))) for x in (sentences, documents)))


def witten_bell(documents, vocabulary):
    after = defaultdict(Counter)
    for sentence in (sentence for document in documents for sentence in document):
        for before, word in zip([None, *sentence], sentence, strict=False):
            after[before][word] += 1
    counts = sum(after.values(), Counter())

    def interpolated(seen, word, lower):
        return (seen[word] + len(seen) * lower) / (seen.total() + len(seen)) if seen else lower

    def unigram(word):
        return interpolated(counts, word, 1 / len(vocabulary))

    return unigram, lambda before, word: interpolated(after[before], word, unigram(word))


def test_witten_bell_matches_a_plain_implementation(language_model, planted_documents):
    vocabulary = language_model("bigram").vocabulary
    unigram, bigram = witten_bell(planted_documents, vocabulary)
    found = language_model("unigram").distribution(["of"])
    np.testing.assert_allclose(found, list(map(unigram, vocabulary)), rtol=1e-6)
    for before in [None, *vocabulary]:
        found = language_model("bigram").distribution([before] if before else [])
        np.testing.assert_allclose(found, [bigram(before, word) for word in vocabulary], rtol=1e-6)


def test_pruning_keeps_the_commonest_bigrams_at_their_probabilities(planted_documents):
    model = st.LanguageModel(model="bigram", maxRules=30).fit(frame_of(planted_documents))
    _, bigram = witten_bell(planted_documents, model.vocabulary)
    assert dict(model.next_words(["of"]))["the"] == pytest.approx(bigram("of", "the"), rel=1e-6)
    # Nothing is left of a rare word's followers.
    unigram, _ = witten_bell(planted_documents, model.vocabulary)
    found = model.distribution([model.vocabulary[-1]])
    np.testing.assert_allclose(found, list(map(unigram, model.vocabulary)), rtol=1e-6)


@pytest.mark.parametrize("pattern", [(2,), (1, 2), (1, 2, 3, 4, 5)])
def test_followers_match_plain_counts(pattern):
    random = np.random.default_rng(0)
    sentences = [random.integers(4, size=random.integers(1, 9)).tolist() for _ in range(200)]
    events = [
        (tuple(sorted(words[at - back] if back <= at else 4 for back in pattern)), word)
        for words in sentences
        for at, word in enumerate(words)
    ]
    block = block_of([[words] for words in sentences])
    table, _ = count_followers(LocalPartitions(block.split(3), 3), pattern, 4, 1000, 10**6)
    counts, seen = table.look_up(Questions.own_words(block), 4)
    joint = Counter(events)
    totals, types = Counter(each for each, _ in events), Counter(each for each, _ in joint)
    assert counts.tolist() == [joint[event] for event in events]
    assert seen.tolist() == [[totals[each], types[each]] for each, _ in events]


def test_set_rules_match_the_formula():
    random = np.random.default_rng(1)
    listed = [(0, 1), (1, 4), (0, 1, 2), (1, 2, 5), (0, 2, 3, 4), (0, 1, 2, 5), (3, 5)]
    words = np.array([[*each, -1, -1][:4] for each in listed], np.int32)
    phi = dict(zip(map(frozenset, listed), random.random((7, 3), np.float32), strict=True))
    word_topics, prior = random.random((6, 3), np.float32), np.array([0.5, 0.3, 0.2])
    sets = WordSets.unscored(words, np.ones(7, np.int64))
    rules = set_rules.SetRules.of(sets, np.array(list(phi.values())), word_topics, prior, 0.6)
    document = [[3, 5], [1, 0, 2, 3, 4]]
    theta, answers = rules.follow(Questions.own_words(block_of([document])))

    counts, position = np.zeros(3), 0
    for sentence in document:
        for at, word in enumerate(sentence):
            mixture = set_rules.PRIOR_WORDS * prior + counts
            mixture /= mixture.sum()
            np.testing.assert_allclose(theta[position], mixture, rtol=1e-5)
            sums, weights, completed = np.zeros(2), np.zeros(2), []
            for places in (each for size in (1, 2, 3) for each in combinations(range(at), size)):
                given = frozenset(sentence[place] for place in places)
                scores = {w: phi[given | {w}] for w in set(range(6)) - given if given | {w} in phi}
                if scores:
                    weight = set_rules.RULE_DECAY ** (at - 1 - places[-1])
                    share = (
                        scores.get(word, np.zeros(3)) @ mixture / (sum(scores.values()) @ mixture)
                    )
                    sums[min(len(places), 2) - 1] += weight * share
                    weights[min(len(places), 2) - 1] += weight
                    completed += [scores[word]] if word in scores else []
            expected = sums / weights.clip(1e-9)
            np.testing.assert_allclose(answers.probabilities[position], expected, rtol=1e-5)
            counts *= set_rules.TOPIC_DECAY
            for share, rows in ((0.6, [word_topics[word]]), (0.4, completed)):
                counts += sum(share / len(rows) * row * mixture / (row @ mixture) for row in rows)
            position += 1


def test_triggers_match_a_plain_sum_also_after_rescaling():
    random = np.random.default_rng(2)
    listed = np.array(list(combinations(range(6), 2))[::2], np.int32)
    pairs = WordSets(listed, np.ones(len(listed), np.int64), random.random(len(listed)))
    lifts = random.random((6, 3), np.float32)
    predictor = triggers.Triggers.of_pairs(pairs.best_first(), lifts)
    votes = np.zeros((6, 6))
    votes[np.repeat(range(6), np.diff(predictor.offsets)), predictor.words] = predictor.votes
    assert not votes.diagonal().any() and np.count_nonzero(votes) == 2 * len(listed)

    words = random.integers(6, size=2500)
    theta = random.dirichlet(np.ones(3), len(words)).astype(np.float32)
    found = predictor.answer(Questions.own_words(block_of([[words]])), theta).probabilities
    for column, decay in enumerate(triggers.DECAYS):
        received = votes[words[0]]
        for at in range(1, len(words)):
            scores = received * (lifts @ theta[at])
            assert abs(found[at, column] - scores[words[at]] / scores.sum()) < 1e-5
            received = decay * received + votes[words[at]]


def test_the_gate_learns_weights_that_depend_on_the_evidence():
    """The second column has the word where its evidence is large, and otherwise misleads."""
    random = np.random.default_rng(3)
    trusty = random.random(4000) < 0.5
    evidence = np.ones((4000, 2, 2), np.float32)
    evidence[:, 1, 0] = np.where(trusty, 50, 1)
    answers = Answers(np.column_stack([np.full(4000, 0.1), 0.9 * trusty]).astype("f4"), evidence)
    questions = Questions.own_words(block_of([[[0] * 20]] * 200))
    mixed = Gate.fit(questions, answers, seed=0).mix(questions, answers)
    assert mixed[trusty].min() > 0.8 and mixed[~trusty].min() > 0.09


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_texts(planted(200, seed=8), TextSettings(drop_repeated=False), 3)


def test_latent_vectors_match_a_dense_svd(corpus):
    n_words = len(corpus.vocabulary)
    data = corpus.blocks.map(lambda block: count_features(block, n_words))
    weights, rows = np.linspace(0.2, 2, n_words), []
    for counts in data.collect():
        dense = np.zeros((len(counts), n_words))
        dense[np.repeat(range(len(counts)), np.diff(counts.indptr)), counts.ids] = counts.values
        rows.append(np.log1p(dense) * weights)
    matrix = np.vstack(rows)
    left, singular, _ = np.linalg.svd((matrix / np.linalg.norm(matrix, axis=1)[:, None]).T)
    expected, found = left[:, :4] * singular[:4], latent_vectors(data, weights, 4)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=0.05)


def test_selected_pairs_are_specific_and_share_a_topic(corpus):
    words = corpus.vocabulary.words.to_pylist()
    listed = [("t0w0", "t0w1"), ("t0w0", "t1w1"), ("any0", "any1"), ("t2a", "t2w0")]
    ids = np.array([sorted(map(words.index, pair)) for pair in listed], np.int32)
    candidates = WordSets.unscored(ids, np.arange(4))
    data = corpus.blocks.map(lambda block: count_features(block, len(words)))
    chosen = close_pairs(data, len(words), candidates, seed=0, rank=4, min_cosine=0.6)
    assert chosen.tolist() == [True, False, False, True]
