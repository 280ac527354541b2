"""The rankers against bm25s, and against their formulas written out plainly."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import bm25s
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from search_corpus import SMALL

import sparktopic as st
from sparktopic.search import best, scoring
from sparktopic.search.rankers import RANKERS, Feedback
from sparktopic.text.strings import hash_strings

QUERIES = [["w1", "w2", "w1"], ["w30", "w0", "unknown", "w7"], ["w3", "w4", "w5", "w6"]]


@pytest.fixture(scope="module")
def texts():
    rng = np.random.default_rng(1)
    draws = [rng.zipf(1.3, rng.integers(1, 30)) % 40 for _ in range(90)]
    return {f"d{n:02}": [f"w{word}" for word in words] for n, words in enumerate(draws)}


@pytest.fixture(scope="module")
def tokens(texts):
    frame = pd.DataFrame({"id": list(texts), "text": list(texts.values())})
    searcher = st.SearchIndex(**SMALL, shardSize=0.01, dropRepeated=False).fit(frame).searcher
    assert len(searcher.index.shards) > 2 and len(searcher.index.sets)
    return searcher


def scores_of(searcher, query, ranker):
    hits = searcher.search(query, ranker, top=1000)
    return dict(zip(hits["id"], hits["score"], strict=True))


def plain_bm25(texts, weights, ranker, added=lambda name, word: 0):
    mean = np.mean([len(text) for text in texts.values()])
    scores = Counter()
    for word, weight in weights.items():
        holders = sum(word in text for text in texts.values())
        idf = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        for name, text in texts.items():
            if holders and (count := text.count(word) + added(name, word)):
                norm = ranker.k1 * (1 - ranker.b + ranker.b * len(text) / mean)
                scores[name] += weight * idf * count / (count + norm)
    return scores


def dense_theta(searcher, model):
    width, frames = searcher.index.models[model].shape[1], []
    for shard in searcher.index.shards:
        theta = sparse.csr_array(tuple(shard.theta(model)[::-1]), (len(shard), width))
        frames.append(pd.DataFrame(theta.toarray(), shard.ids.to_pylist()))
    return pd.concat(frames)


def plain_lifts(searcher, model, word):
    row = list(searcher.index.word_keys).index(hash_strings(pa.array([word]))[0])
    return 1 + dense_theta(searcher, model) @ searcher.index.models[model][row].astype(np.float64)


@pytest.mark.parametrize("query", QUERIES)
def test_bm25_scores_as_bm25s_does(texts, tokens, query):
    peer = bm25s.BM25(k1=RANKERS["bm25"].k1, b=RANKERS["bm25"].b)
    peer.index(list(texts.values()), show_progress=False)
    expected = {name: x for name, x in zip(texts, peer.get_scores(query), strict=True) if x}
    assert scores_of(tokens, query, "bm25") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("query", QUERIES)
def test_feedback_is_a_relevance_model(texts, tokens, query):
    ranker = RANKERS["bm25+feedback"]
    feedback = replace(ranker.feedback, terms=5, length_power=1.0)
    known = [word for word in query if word != "unknown"]
    first = plain_bm25(texts, Counter(known), ranker)
    best = sorted(first, key=lambda name: (round(first[name], 6), name))[-feedback.documents :]
    model = Counter()
    for name in best:
        for word in texts[name]:
            idf = math.log((len(texts) + 1) / (sum(word in text for text in texts.values()) + 0.5))
            model[word] += idf * first[name] ** feedback.sharpness / len(texts[name])
    odds = feedback.share / (1 - feedback.share)
    added = dict(model.most_common(feedback.terms))
    weights = Counter(known)
    for word, weight in added.items():
        weights[word] += odds * len(known) * weight / sum(added.values())
    found = scores_of(tokens, query, replace(ranker, feedback=feedback))
    assert found == pytest.approx(dict(plain_bm25(texts, weights, ranker)), rel=1e-4)


@pytest.mark.parametrize("query", QUERIES)
def test_witten_bell_is_the_textbook_formula(texts, tokens, query):
    corpus = Counter(word for text in texts.values() for word in text)
    known = [word for word in query if word in corpus]

    def log_ratio(text, previous, word):
        background = corpus[word] / corpus.total()
        p = (text.count(word) + len(set(text)) * background) / (len(text) + len(set(text)))
        if after := [second for first, second in pairwise(text) if first == previous]:
            p = (after.count(word) + len(set(after)) * p) / (len(after) + len(set(after)))
        return math.log(p / background)

    expected = {
        name: sum(log_ratio(text, *pair) for pair in pairwise([None, *known]))
        for name, text in texts.items()
    }
    assert scores_of(tokens, query, "witten-bell") == pytest.approx(expected, abs=1e-5)


def test_the_default_adds_the_counts_that_topics_expect(texts, tokens):
    ranker = replace(RANKERS["default"], feedback=None, set_weight=0, burstiness=0.5)
    mean = np.mean([len(text) for text in texts.values()])
    lifts = {word: plain_lifts(tokens, "htm", word) for word in QUERIES[0]}

    def added(name, word):
        usual = sum(text.count(word) for text in texts.values()) / len(texts)
        return ranker.expansion * (len(texts[name]) / mean) ** 0.5 * usual * lifts[word][name]

    weights = Counter(QUERIES[0])
    for word in weights:
        weights[word] *= (
            np.mean([text.count(word) for text in texts.values() if word in text]) ** 0.5
        )
    expected = plain_bm25(texts, weights, ranker, added)
    assert scores_of(tokens, QUERIES[0], ranker) == pytest.approx(dict(expected), rel=1e-4)


def test_topic_feedback_adds_the_overlap_with_the_best_document(tokens):
    ranker = RANKERS["default"]
    first = tokens.search(QUERIES[1], replace(ranker, feedback=None)).iloc[0]
    with_topics, without = (
        pd.Series(scores_of(tokens, QUERIES[1], replace(ranker, feedback=feedback)))
        for feedback in (Feedback(1, topic_weight=0.5), Feedback(1))
    )
    roots = np.sqrt(dense_theta(tokens, "htm"))
    expected = 0.5 * first["score"] * roots @ roots.loc[first["id"]]
    assert dict(with_topics - without) == pytest.approx(dict(expected), abs=1e-5)


@pytest.mark.parametrize("name", ["unigram", "plsa", "htm"])
def test_a_documents_model_sums_to_about_one(texts, tokens, name):
    """Exactly, but for topics, whose lifts are relative to occurrences in float16."""
    ranker = replace(RANKERS[name], by_documents=False)
    corpus = Counter(word for text in texts.values() for word in text)
    sums = sum(
        np.exp(pd.Series(scores_of(tokens, [word], ranker))) * count / corpus.total()
        for word, count in corpus.items()
    )
    np.testing.assert_allclose(sums, 1, atol=1e-5 if name == "unigram" else 2e-3)


@pytest.mark.parametrize("name", ["aplm", "bowp", "satm", "htm", "default"])
def test_sharing_a_sentence_counts_for_rankers_with_sets(searcher, name):
    ranker = replace(RANKERS[name], feedback=None)
    hits = searcher.search("ship harbour", ranker, top=1000).set_index("id")
    gains = hits["score"] - pd.Series(
        scores_of(searcher, "ship harbour", replace(ranker, set_weight=0))
    )
    has_set = hits["word_sets"].map(bool)
    assert gains[has_set].min() > gains[~has_set].max()


@pytest.mark.parametrize("name", ["plsa", "htm", "default"])
def test_topics_find_documents_without_the_word(searcher, name):
    hits = searcher.search("verdict", replace(RANKERS[name], feedback=None), top=1000)
    unmatched = hits[~hits["words"].map(bool) & hits["id"].str.contains(r"\d")]
    assert unmatched["id"][:3].str.startswith("court").all()


@pytest.mark.parametrize("n_features", [0, 1, 8, 19])
def test_lifts_are_a_matrix_product(n_features):
    rng = np.random.default_rng(0)
    theta = rng.random((7, 5), np.float32) * (rng.random((7, 5)) < 0.5)
    phi = rng.normal(size=(n_features, 5)).astype(np.float16)
    rows, topics = np.nonzero(theta)
    arrays = [rows.searchsorted(np.arange(8)), topics.astype(np.uint32), theta[rows, topics]]
    for array in arrays:
        array.flags.writeable = False
    expected = np.maximum(1 + theta @ phi.T.astype(np.float32), 0)
    np.testing.assert_allclose(scoring.lifts(*arrays, phi), expected, atol=1e-5)


@pytest.mark.parametrize("top", [1, 2, 7, 60, 500])
@pytest.mark.parametrize("floor", [0.0, -np.inf])
def test_the_best_hits_are_those_of_a_full_sort(top, floor):
    scores = np.random.default_rng(top).integers(-9, 9, (5, 300)).astype(np.float32)
    scores[0], scores[1], scores[2, 5:] = 1, np.arange(300), -np.inf
    halves = [best.Best(len(scores), top, floor) for _ in range(2)]
    for turn, first in enumerate([200, 0, 250, 50, 150, 100]):
        halves[turn % 2].offer(slice(None), scores[:, first : first + 50].copy(), first)
    for row, *found in zip(
        scores, *best.ranked(best.merged(*(h.hits() for h in halves))), strict=True
    ):
        expected = sorted(((x, n) for n, x in enumerate(row) if x > floor), reverse=True)[:top]
        assert [(x, n) for n, x in zip(*found, strict=True) if x > -np.inf] == expected
