"""What makes a perplexity mean something: sums of one, and no look ahead."""

import numpy as np
import pytest
from language_texts import TOPICS, as_prose, frame_of, planted

import sparktopic as st
from sparktopic.documents import as_documents
from sparktopic.language import mixture
from sparktopic.language.questions import Questions
from sparktopic.language.settings import BASES
from sparktopic.text.blocks import Block

MODELS = [*BASES, "bigram+cache", "htm+cache"]


def histories(vocabulary):
    random = np.random.default_rng(1)
    noise = [list(random.choice(vocabulary, size)) for size in (1, 2, 5, 40, 300)]
    repeated = [vocabulary[0]] * 3000
    return [[], ["unseen"], *noise, [noise[3], []], repeated, *planted(5, seed=2)]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_sums_to_one(language_model, name):
    model = language_model(name)
    for history in histories(model.vocabulary):
        probabilities = model.distribution(history)
        assert probabilities.min() > 0
        assert probabilities.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("name", ["bowp", "htm+cache"])
def test_each_predictor_sums_to_one_or_abstains(language_model, name):
    fitted = language_model(name).fitted
    n_words, spoke = len(fitted.vocabulary), False
    for document in planted(30, seed=3):
        block = fitted.encoder(as_documents([document]))
        answers = fitted.mixture.answers(Questions.all_words_last(block, n_words))
        speaks = answers.evidence[-1, :, 0] > 0
        np.testing.assert_allclose(answers.probabilities[-n_words:].sum(axis=0), speaks, atol=1e-5)
        spoke |= speaks
    # BoWP has pairs alone, so its last column, of longer antecedents, stays silent.
    assert spoke[:-1].all() and spoke[-1] == (name != "bowp")


@pytest.mark.parametrize("name", MODELS)
def test_perplexity_uses_the_next_word_distributions(language_model, name):
    """Each distribution is asked for with the later words absent."""
    model = language_model(name)
    document = max(planted(5, seed=4), key=len)
    logs = [
        np.log(model.distribution([*document[:row], words[:place]])[model.vocabulary.index(word)])
        for row, words in enumerate(document)
        for place, word in enumerate(words)
    ]
    scores = model.score([document]).iloc[0]
    assert scores["logProbability"] == pytest.approx(sum(logs), rel=1e-5)
    assert scores["perplexity"] == pytest.approx(np.exp(-np.mean(logs)), rel=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_a_later_word_changes_no_earlier_probability(language_model, name):
    model = language_model(name)
    document = max(planted(5, seed=5), key=len)
    before = model.word_probabilities(document)
    places = [(row, place) for row, words in enumerate(document) for place in range(len(words))]
    for done, (row, place) in enumerate(places):
        changed = [list(words) for words in document]
        changed[row][place] = "t0b" if document[row][place] != "t0b" else "t1b"
        after = model.word_probabilities(changed)
        assert after[:done] == before[:done]
        assert after[done] != before[done]


def test_a_document_scores_the_same_alone_and_among_others(language_model):
    model, documents = language_model("htm+cache"), planted(2000, seed=6)
    together = model.score(documents)["logProbability"]
    for row in (0, 1, 1000, 1999):
        alone = model.score([documents[row]])["logProbability"][0]
        assert alone == pytest.approx(together[row], rel=1e-6)


def test_a_long_document_starts_afresh_and_loses_no_word(language_model, monkeypatch):
    fitted = language_model("htm").fitted
    monkeypatch.setattr(mixture, "LONGEST_HISTORY", 50)
    words = np.random.default_rng(7).choice(fitted.vocabulary, 120).tolist()
    scores = fitted.score([[], words, words[:50], words[50:100], words[100:]])
    assert scores["scoredWords"].tolist() == [0, 120, 50, 50, 20]
    assert scores["logProbability"][1] == pytest.approx(scores["logProbability"][2:].sum())
    last = fitted.distribution(words[:-1])[fitted.vocabulary.index(words[-1])]
    assert last == pytest.approx(fitted.word_probabilities(words)[-1][1], rel=1e-5)


def test_only_a_cache_favours_a_word_for_having_occurred(language_model):
    """These words are drawn independently, so nothing in the training text makes one recur."""

    def gain(name):
        model = language_model(name).fitted
        word = model.vocabulary.index("any3")
        found = []
        for earlier in (word, model.vocabulary.index("any5")):
            tokens = np.array([earlier] * 20 + [0], np.int32)
            block = Block(tokens, np.arange(22), np.array([0, 21]))
            answers = model.mixture.answers(Questions.all_words_last(block, len(model.vocabulary)))
            found.append(answers.probabilities[21 + word])
        return (found[0] - found[1]).max()

    assert gain("htm+cache") > 0.9
    assert gain("htm") < 0.05 and gain("satm") < 0.05


def test_repeated_sentences_are_scored_even_if_training_drops_them(planted_documents):
    signature = "Sent from pocket telephone."
    texts = [f"{as_prose(each)} {signature}" for each in planted_documents]
    texts += [f"Pocket {word} telephone." for word in ("red", "blue", "green")]

    def probabilities(drop):
        estimator = st.LanguageModel(model="bigram", dropRepeated=drop, language="none")
        return dict(estimator.fit(frame_of(texts)).word_probabilities(f"t0w0 t1w1. {signature}"))

    dropped, kept = probabilities(True), probabilities(False)
    assert list(dropped)[-2:] == ["pocket", "telephone"]
    assert dropped["telephone"] < kept["telephone"]


def test_pruned_tables_stay_normalised(planted_documents):
    model = st.LanguageModel(k=TOPICS, maxRules=100).fit(frame_of(planted_documents))
    tables = [
        each.followers for each in model.fitted.mixture.predictors if hasattr(each, "followers")
    ]
    assert tables and all(50 < len(table.keys) <= 100 for table in tables)
    for history in histories(model.vocabulary):
        assert model.distribution(history).sum() == pytest.approx(1, abs=1e-5)
