"""The arrays and kernels against the formulas, written out with loops."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from sparktopic.embeddings.valence.fitting import fit_table
from sparktopic.embeddings.valence.fusion import fuse
from sparktopic.embeddings.valence.lexicon import Lexicon
from sparktopic.embeddings.valence.regression import DEFAULT, PAPER
from sparktopic.embeddings.valence.scorer import ValenceScorer

FORMULAS = {
    "linear": lambda v: sum(v) / len(v),
    "weighted": lambda v: sum(np.sign(x) * x**2 for x in v) / (sum(map(abs, v)) or 1),
    "max": lambda v: max(v, key=abs),
    "damped": lambda v: sum(x * abs(x) ** 0.5 for x in v) / (1 + sum(abs(x) ** 0.5 for x in v)),
}
SENTENCES = ["superb strike goal", "missile strike goal grief soup", "awful splendid army joy"]


@pytest.mark.parametrize("fusion", FORMULAS)
def test_fusions(fusion):
    rng = np.random.default_rng(0)
    values, documents = rng.integers(-2, 3, 200) / 2, rng.integers(0, 80, 200)
    groups = [values[documents == document].tolist() for document in range(81)]
    expected = [FORMULAS[fusion](group) if group else np.nan for group in groups]
    np.testing.assert_allclose(fuse(values, documents, 81, fusion), expected, atol=1e-12)


def vector(spaces, word, topic=None):
    """The word's vector in the global space or in a topic's; None if that lacks it."""
    row = spaces.vocabulary.index(word)
    if topic is None:
        return spaces.vectors[row].astype(float)
    space = spaces.group()[topic]
    rows = dict(zip(space.words, space.vectors.astype(float), strict=True))
    return rows.get(row)


def in_topics(spaces, sentence, function):
    """The mean of `function(topic)` over the sentence's topics, weighted as in AvgSimC."""
    kept = {topic: p for topic, p in enumerate(spaces.mixtures([sentence])[0]) if p > 0.01}
    return sum(p * function(topic) for topic, p in kept.items()) / sum(kept.values())


@pytest.mark.parametrize("kind", ["spaces", "unaligned"])
@pytest.mark.parametrize("recipe", [DEFAULT, PAPER])
def test_the_seed_model_adapted_by_avgsimc(request, lexicon, kind, recipe):
    spaces, recipe = request.getfixturevalue(kind), replace(recipe, seeds=8)
    rated = {word: lexicon[word] / 4 for word in spaces.vocabulary if word in lexicon}
    seeds = sorted(rated, key=lambda word: -abs(rated[word]))[:8]
    training = (
        {word: rated.get(word, 0) for word in spaces.vocabulary} if recipe.neutrals else rated
    )

    def similarity(one, other, topic=None):
        a, b = vector(spaces, one, topic), vector(spaces, other, topic)
        if a is None or b is None:
            return similarity(one, other)
        return np.exp(recipe.sharpness * (a @ b - 1)) if recipe.sharpness else a @ b

    features = [[rated[seed] * similarity(seed, word) for seed in seeds] for word in training]
    model = Ridge(recipe.penalty).fit(features, list(training.values()))

    def valence(word, sentence):
        predicted = model.intercept_ + sum(
            alpha * rated[seed] * in_topics(spaces, sentence, partial(similarity, seed, word))
            for alpha, seed in zip(model.coef_, seeds, strict=True)
        )
        own = recipe.rating_weight if word in rated else 0
        return own * rated.get(word, 0) + (1 - own) * predicted

    scorer = ValenceScorer(fit_table(spaces, Lexicon.of(lexicon), recipe))
    scores = scorer.score_by_fusion(SENTENCES)
    for fusion, formula in FORMULAS.items():
        expected = [formula([valence(word, text) for word in text.split()]) for text in SENTENCES]
        np.testing.assert_allclose(scores[fusion], expected, atol=1e-4)
