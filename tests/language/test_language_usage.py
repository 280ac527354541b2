"""Fitting, saving and comparing, with no Spark."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from language_texts import TOPICS, as_prose, frame_of, planted

import sparktopic as st
from sparktopic.language.settings import BASES, PAPER_TABLE
from sparktopic.language.splitting import split_parts
from sparktopic.partitions import LocalPartitions
from sparktopic.text.encoder import as_column
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokeniser

NEWS = [
    "Oil prices rose sharply. Traders sold gold.",
    "Oil prices fell. Traders bought wheat.",
    "Wheat prices rose. Traders sold oil.",
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("language") / "lm"
    st.LanguageModel(model="bigram").fit(frame_of(NEWS)).save(path)
    return path


def test_topics_and_sets_beat_the_baselines_on_planted_text(planted_documents, language_model):
    test = [*planted(100, seed=9), [["unseen", "of"]]]
    models = [*PAPER_TABLE, "bigram+weights"]
    found = st.evaluate_language(
        frame_of(planted_documents),
        frame_of(test),
        models=models,
        sizes=[2, 5],
        k=TOPICS,
        maxSize=5,
    )
    perplexity = found["perplexity"]
    assert perplexity["plsa"] < 0.8 * perplexity["unigram"]
    assert perplexity["bigram+weights"] < perplexity["bigram"] < perplexity["unigram"]
    for name in ("aplm", "bowp", "satm", "htm"):
        assert perplexity[name] < 0.9 * perplexity["bigram+weights"]
    assert perplexity["htm+cache"] < 0.95 * perplexity["bigram+cache"]
    assert found["ratio"]["htm"] == perplexity["htm"] / perplexity["bigram"]
    assert found["by_size"]["htm"][0] > found["by_size"]["htm"][1] == perplexity["htm"]

    scores = language_model("htm").score(test).sum()
    assert found["scored_words"] == scores["scoredWords"]
    assert found["unknown_share"] == pytest.approx(1 / (scores["scoredWords"] + 1))
    expected = np.exp(-scores["logProbability"] / scores["scoredWords"])
    assert perplexity["htm"] == pytest.approx(expected, rel=1e-6)


def test_copies_of_a_document_fall_on_one_side(planted_documents):
    tokeniser = Tokeniser.from_settings(TextSettings())
    parts = LocalPartitions([as_column(planted_documents), as_column(planted_documents[::-1])])

    def documents(side):
        return [
            tuple(words)
            for part in side.collect()
            for words in np.split(
                part.spellings.take(part.block.tokens).to_pylist(), part.block.token_offsets[1:-1]
            )
        ]

    training, test = map(documents, split_parts(parts.map(tokeniser), 0.1, seed=0))
    assert len(training) + len(test) == 800 and 70 <= len(test) <= 80
    assert not set(training) & set(test)


def test_the_vocabulary_comes_from_the_training_documents_alone():
    documents = [["common", f"own{row}"] for row in range(50)]
    found = st.evaluate_language(frame_of(documents), models=["unigram"])
    assert (found["test_documents"], found["vocabulary"], found["unknown_share"]) == (5, 46, 0.5)


def test_partitions_and_row_order_change_nothing(planted_documents, language_model):
    estimator = st.LanguageModel(k=TOPICS, maxSize=5, partitions=5)
    other, test = estimator.fit(frame_of(planted_documents[::-1])), planted(20, seed=10)
    pd.testing.assert_frame_equal(other.score(test), language_model("htm").score(test), rtol=1e-6)


@pytest.mark.parametrize("name", ["unigram", "bowp", "htm+cache"])
def test_a_saved_model_gives_the_same_numbers(language_model, tmp_path, name):
    model, test = language_model(name), planted(5, seed=11)
    model.save(tmp_path / "lm")
    for kind in (st.LanguageModel, st.FittedLanguageModel, st.WordPredictor):
        assert kind.load(tmp_path / "lm").score(test).equals(model.score(test))


def test_a_saved_estimator_stays_an_estimator(tmp_path):
    st.LanguageModel(model="satm", k=7).save(tmp_path / "estimator")
    loaded = st.LanguageModel.load(tmp_path / "estimator")
    assert (type(loaded), loaded.getModel(), loaded.getK()) == (st.LanguageModel, "satm", 7)


@pytest.mark.parametrize("name", BASES)
def test_a_corpus_too_small_for_sets_still_fits(name):
    model = st.LanguageModel(model=name, k=2).fit(frame_of(["red apple", "green pear", None]))
    assert model.distribution("red").sum() == pytest.approx(1, abs=1e-5)


def test_empty_and_unknown_documents_keep_their_rows(saved):
    model = st.LanguageModel.load(saved)
    scored = model.transform(frame_of([None, "", "the of and", "zebra llama", "Oil zebra price"]))
    assert scored["perplexity"].isna().tolist() == [True] * 4 + [False]
    assert scored["scoredWords"].tolist() == [0, 0, 0, 0, 2]
    assert scored["unknownWords"].tolist() == [0, 0, 0, 2, 1]
    assert model.score([]).empty and model.score([None])["scoredWords"].tolist() == [0]


def test_next_words_follow_the_sentence_and_its_end(saved):
    assert data_of("language", "next", saved, "The oil", "--top", 1)["next"][0]["word"] == "prices"
    assert data_of("language", "next", saved, "They sold oil.")["next"][0]["word"] == "traders"
    assert "knows no word" in run("language", "next", saved, "zebra").stdout


def test_a_few_texts_are_scored_from_the_command_line(saved):
    texts = ["--text", "Oil prices rose", "--text", "rose prices oil", "--text", "zebra"]
    fluent, scrambled, unknown = data_of("language", "score", saved, *texts)["texts"]
    assert fluent["perplexity"] < scrambled["perplexity"] and unknown["perplexity"] is None
    assert "zebra" in run("language", "score", saved, *texts).stdout


def test_a_saved_model_answers_without_pyspark(saved):
    code = (
        f"import sys, sparktopic as st; st.WordPredictor.load({str(saved)!r}).next_words('oil');"
        "sys.exit('pyspark' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: st.LanguageModel(model="trigram").check(), "Choose one of unigram"),
        (lambda: st.LanguageModel(maxRules=0).check(), "maxRules"),
        (lambda: st.LanguageModel(k=0).check(), "--topics"),
        (lambda: st.LanguageModel().fit(frame_of(NEWS[:1] * 9)), "Too few different documents"),
        (lambda: st.LanguageModel.load("no-such-folder"), "no language model at"),
        (lambda: st.evaluate_language(frame_of(NEWS), sizes=[7]), "2 to 6"),
        (lambda: st.evaluate_language(frame_of(NEWS), model="htm"), "models="),
        (lambda: st.evaluate_language(frame_of(NEWS), frame_of(["zebra"])), "test documents"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(st.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["language", "fit", "news.csv", "--out", "lm", "--model", "gpt"], "Choose one of"),
        (["language", "score", "lm", "news.csv"], "--out"),
        (["evaluate", "language", "news.csv", "--models", "htm,gpt"], "'gpt'"),
    ],
)
def test_commands_refuse_mistakes_before_spark_starts(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 2 and message in result.stderr and "Spark" not in result.stderr


def test_prose_and_its_tokens_give_one_model(planted_documents, language_model):
    estimator = st.LanguageModel(model="bigram", language="none")
    model = estimator.fit(frame_of(list(map(as_prose, planted_documents))))
    expected = language_model("bigram").word_probabilities(planted_documents[0])
    assert model.word_probabilities(as_prose(planted_documents[0])) == expected
