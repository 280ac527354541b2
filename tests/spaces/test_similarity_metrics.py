"""Each metric against its formula, written plainly for one pair."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted_senses import ALL_WORDS, SMALL, WORDS, documents, rated_pairs
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

import sparktopic as st
from sparktopic.embeddings import regression
from sparktopic.embeddings.cosines import row_cosines, widened


@pytest.fixture(scope="module")
def overlapping():
    """A low threshold and mixed sentences put most words in several topics, but not in all."""
    random = np.random.default_rng(2)
    mixed = [" ".join(random.choice(ALL_WORDS[4:34], 4)) + "." for _ in range(300)]
    frame = pd.DataFrame({"text": [*documents()["text"], *mixed]})
    return st.TopicWord2Vec(k=[3, 5], threshold=0.1, **SMALL).fit(frame).fitted


def cosine(first, second):
    return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def vectors_by_topic(spaces, group, word):
    found = {}
    for topic in range(group.k):
        words = [spaces.vocabulary[index] for index in group[topic].words]
        if word in words:
            found[topic] = group[topic].vectors[words.index(word)].astype(np.float64)
    return found


def plain(spaces, group, metric, pair):
    overall = cosine(spaces.vector(pair.word1), spaces.vector(pair.word2))
    first, second = (vectors_by_topic(spaces, group, word) for word in (pair.word1, pair.word2))
    cosines = {topic: cosine(first[topic], second[topic]) for topic in first if topic in second}
    if metric.endswith("c"):
        theta = group.model.infer([f"{pair.context1} {pair.context2}"])[0]
        cosines = {topic: value for topic, value in cosines.items() if theta[topic] > 0.01}
    if metric == "global" or not cosines:
        return overall
    if metric == "avgsim":
        return sum(cosines.values()) / len(cosines)
    if metric == "maxsim":
        return max(cosines.values())
    if metric == "avgsimc":
        return sum(theta[t] * cosines[t] for t in cosines) / sum(theta[t] for t in cosines)
    return cosines[max(cosines, key=theta.__getitem__)]


def scored(spaces, pairs, **options):
    columns = [pairs[name] for name in ("word1", "word2", "context1", "context2") if name in pairs]
    return spaces.similarities(*columns, **options)


@pytest.mark.parametrize("metric", ["global", "avgsim", "maxsim", "avgsimc", "maxsimc"])
def test_the_papers_metrics_follow_their_formulas(overlapping, metric):
    spaces, pairs = overlapping, rated_pairs(60)
    expected = {
        group.k: [plain(spaces, group, metric, pair) for pair in pairs.itertuples()]
        for group in spaces.groups
    }
    for k in (3, 5):
        np.testing.assert_allclose(
            scored(spaces, pairs, metric=metric, k=k), expected[k], atol=1e-5
        )
    np.testing.assert_allclose(scored(spaces, pairs, metric=metric), expected[5], atol=1e-5)
    if metric != "global":
        fused = scored(spaces, pairs, metric=f"fuse-{metric}")
        np.testing.assert_allclose(fused, np.maximum(expected[3], expected[5]), atol=1e-5)
        differs = np.abs(scored(spaces, pairs, metric="global") - expected[3]) > 1e-5
        assert differs.any() and not differs.all()


def plain_sense(spaces, group, word, context):
    """The word's vector in a context that holds it once, and the context's topics."""
    tokens = context.lower().replace(".", "").split()
    around = 0
    for place, token in enumerate(tokens):
        if token != word and token in spaces.vocabulary:
            ratio = 20 / spaces.counts[spaces.vocabulary.index(token)]
            weight = min(ratio**0.5 + ratio, 1) / (1 + abs(place - tokens.index(word)) / 10)
            around = around + weight * spaces.vector(token)
    theta, held = group.model.infer([context])[0], vectors_by_topic(spaces, group, word)
    overall = spaces.vector(word)
    vector = overall + sum(theta[topic] * held.get(topic, overall) for topic in range(group.k))
    return vector / np.linalg.norm(vector) + 0.25 * around / np.linalg.norm(around), theta


def test_blend_follows_its_formula(overlapping):
    spaces, pairs = overlapping, rated_pairs(40)
    once = [
        pair.context1.lower().count(pair.word1) == pair.context2.lower().count(pair.word2) == 1
        for pair in pairs.itertuples()
    ]
    assert sum(once) > 5
    for pair in pairs[once].itertuples():
        bare, in_context = [], []
        for group in spaces.groups:
            bare += [plain(spaces, group, metric, pair) for metric in ("global", "maxsim")]
            first, theta1 = plain_sense(spaces, group, pair.word1, pair.context1)
            second, theta2 = plain_sense(spaces, group, pair.word2, pair.context2)
            in_context.append((cosine(first, second) + 0.1 * np.sqrt(theta1 * theta2).sum()) / 1.1)
        words = pair.word1, pair.word2
        assert spaces.similarity(*words) == pytest.approx(np.mean(bare), abs=1e-5)
        found = spaces.similarity(*words, pair.context1, pair.context2)
        assert found == pytest.approx(np.mean(in_context), abs=1e-5)


def test_fuse_is_of_avgsimc_with_a_context_and_else_of_maxsim(overlapping):
    pairs = rated_pairs(30)
    for given, name in ((pairs, "fuse-avgsimc"), (pairs[["word1", "word2"]], "fuse-maxsim")):
        expected = scored(overlapping, given, metric=name)
        np.testing.assert_array_equal(scored(overlapping, given, metric="fuse"), expected)


def test_ridge_regression_matches_scikit_learn():
    random = np.random.default_rng(0)
    rows = random.normal(size=(80, 30)) * random.uniform(0.1, 3, 30)
    scores = rows[:, :3].sum(axis=1) + random.normal(5, 2, 80)
    scaled = StandardScaler().fit_transform(rows) * np.where(np.arange(30) < 4, 10, 1)
    peer = RidgeCV(np.logspace(-1, 5, 13)).fit(scaled, scores)
    found = regression.Regression.fit(rows, scores).predict(rows)
    np.testing.assert_allclose(found, peer.predict(scaled), atol=1e-8)


def test_lr_predicts_ratings_and_is_saved(spaces_model, tmp_path):
    pairs = rated_pairs(200)[["word1", "word2", "score"]]
    spaces_model.with_ratings(pairs[:150]).save(tmp_path / "rated")
    found = scored(st.FittedSpaces.load(tmp_path / "rated"), pairs[150:], metric="lr")
    assert np.abs(found - pairs["score"][150:]).mean() < 1


def test_cross_validation_never_sees_the_pair_that_it_predicts():
    """Each pair is there twice, in both orders, with a feature of its own and a random score."""
    scores = np.tile(np.random.default_rng(0).normal(size=60), 2)
    words = np.arange(120).reshape(60, 2)
    rows = np.tile(np.eye(60), (2, 1))
    found = regression.cross_validated(rows, scores, np.vstack([words, words[:, ::-1]]))
    assert np.corrcoef(found, scores)[0, 1] < 0.1


def test_evaluation_reports_spearman_over_the_covered_pairs(spaces):
    pairs = rated_pairs(200)
    pairs.loc[:19, "word2"] = "unicorn"
    found = spaces.evaluate(pairs)
    assert (found["pairs"], found["covered"], found["coverage"]) == (200, 180, 0.9)
    assert {"blend", "avgsimc", "fuse-maxsimc", "lr"} <= found["metrics"].keys()
    for metric in found["metrics"].keys() - {"lr"}:
        expected = spearmanr(scored(spaces, pairs[20:], metric=metric), pairs["score"][20:])[0]
        assert found["metrics"][metric]["spearman"] == pytest.approx(expected)
    assert found["metrics"]["lr"]["spearman"] > 0.6


@pytest.mark.parametrize("metric", ["blend", "global", "avgsim", "maxsim", "avgsimc", "maxsimc"])
def test_unknown_words_and_zero_vectors_are_undefined(spaces, metric):
    words = ["river", "unicorn", None, "", " River "]
    found = spaces.similarities(
        words, ["boat"] * 5, ["A fish.", None, "", "", "A fish."], metric=metric
    )
    assert np.isnan(found).tolist() == [False, True, True, True, False]
    assert found[0] == found[4]
    zeros = replace(spaces, vectors=np.zeros_like(spaces.vectors))
    assert zeros.similarity("river", "violin", "A fish.", metric=metric) is None
    assert len(spaces.similarities([], [], [], metric=metric)) == 0


def test_a_pair_scores_the_same_alone_and_in_any_batch(overlapping):
    pairs = rated_pairs(20)
    pairs.loc[:4, "context2"] = None
    pairs.loc[:1, "context1"] = None
    rows = pairs.drop(columns="score").astype(object).where(pairs.notna(), None).to_numpy()
    alone = [overlapping.similarity(*row) for row in rows]
    np.testing.assert_allclose(scored(overlapping, pairs), alone, atol=1e-6)
    assert np.abs(alone).max() <= 1


def test_context_chooses_the_sense(spaces):
    fishing, lending = "They fish from the bank of the stream.", "The bank gave credit and cash."
    assert spaces.similarity("bank", "shore", fishing) > spaces.similarity("bank", "shore", lending)
    assert spaces.similarity("bank", "loan", lending) > spaces.similarity("bank", "loan", fishing)
    same = spaces.similarity("bank", "bank", fishing, "A heron on the muddy bank of a river.")
    assert same > spaces.similarity("bank", "bank", fishing, lending) + 0.1


def test_senses_group_topics_and_share_out_the_uses(spaces):
    money, river = spaces.senses("bank", top=5, k=3)
    assert money["share"] + river["share"] == pytest.approx(1)
    assert money["share"] == pytest.approx(2 / 3, abs=0.08)
    for sense, subject in ((money, "money"), (river, "river")):
        assert {each["word"] for each in sense["neighbours"]} <= {*WORDS[subject], "the"}
        assert sense["label"].split(",")[0] in [*WORDS[subject], "bank"]
    assert len(spaces.senses("violin")) == 1
    in_use = spaces.senses("bank", "A heron stood in the marsh by the bank.", k=3)[0]
    assert in_use["topics"] == river["topics"] and in_use["probability"] > 0.8
    assert "probability" not in spaces.senses("bank", "Zzz.")[0]


def test_neighbours_are_the_nearest_other_words(spaces):
    others = [word for word in spaces.vocabulary if word != "river"]
    others.sort(key=lambda word: -float(spaces.vector("river") @ spaces.vector(word)))
    assert [each["word"] for each in spaces.neighbours("river", 4)] == others[:4]
    assert len(spaces.neighbours("river", 1000)) == len(others)


def test_every_finite_float16_is_read_exactly():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    np.testing.assert_array_equal(widened(halves), halves.astype("f4"))


def test_many_cosines_agree_with_few():
    """A kernel takes over from NumPy."""
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(30, 8)) * np.logspace(-7, 1, 30)[:, None]).astype(np.float16)
    matrix[0] = 0
    pairs = random.integers(-1, 30, (2, 5000))
    few = [row_cosines(matrix, *part) for part in np.split(pairs, 50, axis=1)]
    np.testing.assert_allclose(row_cosines(matrix, *pairs), np.concatenate(few), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.similarity("river", "boat", metric="cosine"), "Choose one of blend"),
        (lambda s: s.similarity("river", "boat", metric="avgsimc"), "--context"),
        (lambda s: s.similarity("river", "boat", metric="lr"), "--rated"),
        (lambda s: s.similarity("river", "boat", k=4), "one of: 3, 5"),
        (lambda s: s.similarities(["river"], ["boat", "fish"]), "1 and 2 entries"),
        (lambda s: s.senses("rivver"), "Did you mean 'river'"),
        (lambda s: s.neighbours("river", 0), "--top"),
        (lambda s: s.vector("river", topic=99), "Topic 99 has no vector"),
        (lambda s: s.with_ratings(rated_pairs(5)), "needs 20 pairs"),
        (lambda s: s.evaluate(rated_pairs().drop(columns="score")), "no scores"),
        (lambda s: s.evaluate(rated_pairs().assign(word1="unicorn")), "Only 0 of the 120"),
    ],
)
def test_mistakes_are_explained(spaces, call, message):
    with pytest.raises(st.InputError, match=message):
        call(spaces)
