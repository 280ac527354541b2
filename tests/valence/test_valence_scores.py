import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sparktopic.embeddings.valence import fitting, regression
from sparktopic.embeddings.valence.fusion import FUSIONS
from sparktopic.embeddings.valence.lexicon import Lexicon
from sparktopic.embeddings.valence.modifiers import mark_clauses
from sparktopic.embeddings.valence.scorer import ValenceScorer
from sparktopic.errors import InputError

SPORT, WAR = "goal match striker", "missile army border"
TEXTS = [
    "A superb strike, a goal and a win :-)",
    "The missile strike was not good. Grief at the border!",
    "I am fed up with the soup but the bread is very yummy",
    "the of and",
    "",
    None,
]


def valence_of(scorer, word, text):
    return scorer.explain(text).set_index("word")["valence"][word]


def test_unrated_words_follow_their_neighbours(scorer):
    splendid, dreadful, yummy, unknown = scorer.words(["Splendid", "dreadful", "yummy", "zzz"])
    assert splendid > 0.2 > -0.2 > dreadful
    assert yummy == 0.75  # rated, and not in the spaces
    assert np.isnan(unknown)


def test_an_unrated_form_follows_its_stem(spaces, lexicon):
    with_stem = ValenceScorer.fit(spaces, lexicon | {"killer": -4})
    assert (
        with_stem.words(["killers"]) < -0.4 < ValenceScorer.fit(spaces, lexicon).words(["killers"])
    )


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("kind", ["spaces", "unaligned"])
def test_a_word_takes_its_valence_from_its_topic(request, lexicon, kind, paper):
    scorer = ValenceScorer.fit(request.getfixturevalue(kind), lexicon, paper=paper)
    general = scorer.words(["strike"])
    assert scorer.words(["strike"], SPORT) - 0.05 > general > scorer.words(["strike"], WAR) + 0.05
    assert scorer.using(adapt=False).words(["strike"], SPORT) == general


def test_each_sentence_has_its_own_topics(scorer):
    both = scorer.explain(f"Strike {SPORT}. Strike {WAR}.").query("word == 'strike'")["adapted"]
    alone = [scorer.words(["strike"], context)[0] for context in (WAR, SPORT)]
    np.testing.assert_allclose(sorted(both), alone, atol=1e-6)


def test_a_topic_with_no_space_falls_back_on_the_global_one(scorer):
    assert scorer.words(["strike"], "soup bread " * 5) == scorer.words(["strike"])


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("not good", -0.7),
        ("It isn’t good", -0.7),
        ("never was it any good", -0.7),
        ("never was it of any good", 1),
        ("No, good", 1),
        ("No;\ngood", 1),
        ("It is not. Good!", 1),
        ("not soup but good", 1),
        ("not only good", 1),
        ("very good", 1.3),
        ("slightly good", 0.7),
        ("not very good", -0.7 * 1.3),
        ("good but soup", 0.5),
        ("Good. But soup", 1),
        (["not", "Good"], -0.7),
        (["not", ",", "good"], 1),
    ],
)
def test_modifiers_reach_as_far_as_they_should(scorer, text, factor):
    general = scorer.using(adapt=False)
    plain = general.words(["good"])[0]
    assert valence_of(general, "good", text) == pytest.approx(factor * plain)
    off = general.using(negation=False, emphasis=False)
    assert valence_of(off, "good", text) == pytest.approx(plain)


def test_negation_turns_a_sentence_round(scorer):
    good, not_good, bad, not_bad = scorer.score(["good", "not good", "bad", "not bad"])
    assert good > not_bad > 0 > not_good
    assert bad < 0


def test_own_negations(spaces, lexicon):
    scorer = ValenceScorer.fit(spaces, lexicon, negations=["Sans"])
    assert scorer.score(["sans joy"]) < 0


def test_phrases_and_symbols_count_once(scorer):
    def found(text):
        return sorted(scorer.explain(text)["word"])

    assert found("Fed up with joy") == ["fed up with joy"]
    assert found("fed-up with grief") == ["fed up", "grief"]
    assert found("Fed. Up with joy") == ["joy"]
    assert found(":-) soup😀😀 f(x:-)") == [":-)", "soup", "😀", "😀"]
    assert found(["fed", "up", ":-)"]) == [":-)", "fed up"]


@pytest.mark.parametrize("fusion", FUSIONS)
def test_contributions_sum_to_the_score(scorer, fusion):
    scorer = scorer.using(fusion=fusion)
    for text, score in zip(TEXTS[:3], scorer.score(TEXTS), strict=False):
        assert scorer.explain(text)["contribution"].sum() == pytest.approx(score)


def test_a_text_with_no_known_word_has_no_score(scorer):
    assert np.isnan(scorer.score([*TEXTS[3:], "1984 zzz !!!"])).all()
    assert np.isnan(scorer.score([None])).all()
    assert scorer.score([]).shape == scorer.words([]).shape == (0,)
    assert scorer.explain("the").empty


@pytest.mark.parametrize("fusion", FUSIONS)
def test_scores_stay_in_range(scorer, fusion):
    high, low = scorer.using(fusion=fusion).score(["very superb " * 999, "very awful " * 999])
    assert -1 <= low < -0.9 < 0.9 < high <= 1


def test_a_score_does_not_depend_on_the_batch(scorer):
    alone = np.concatenate([scorer.score([text]) for text in TEXTS])
    np.testing.assert_array_equal(scorer.score(TEXTS[::-1] * 50)[::-1][:6], alone)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(scorer)).score(TEXTS), alone)


def test_a_lexicon_may_have_any_scale_and_form(spaces, lexicon, scorer, tmp_path):
    scores = pd.Series(lexicon).rename_axis("word").rename("score")
    (scores + 5).to_csv(tmp_path / "nine.csv")
    for source, scale in [
        (tmp_path / "nine.csv", None),
        (str(tmp_path / "nine.csv"), (1, 9)),
        ((scores * 25).reset_index(), None),
        (5 - scores, (9, 1)),
        ({f" {word.upper()}": score for word, score in lexicon.items()}, None),
    ]:
        other = ValenceScorer.fit(spaces, source, scale=scale)
        np.testing.assert_allclose(other.score(TEXTS), scorer.score(TEXTS), atol=1e-6)


def test_a_lexicon_that_shares_no_word_with_the_spaces_still_scores_its_own(spaces):
    scorer = ValenceScorer.fit(spaces, {"hurra": 1, "ach": -1})
    assert scorer.table.summary["rated_in_spaces"] == 0
    np.testing.assert_array_equal(scorer.words(["hurra", "soup"], SPORT), [1, 0])


def test_the_default_lexicon_is_vaders(spaces):
    scorer = ValenceScorer.fit(spaces)
    happy, smiley, emoji, number = scorer.words(["happy", ":)", "😢", "143"])
    assert (happy, smiley) == pytest.approx((2.7 / 4, 2 / 4))
    assert emoji < 0
    assert np.isnan(number)
    assert scorer.score(["Ok :D"]) > scorer.score(["Ok"])


@pytest.mark.parametrize(
    ("source", "scale", "message"),
    [
        ({}, None, "does not map words"),
        (["good", "bad"], None, "does not map words"),
        ({"good": np.inf}, None, "finite"),
        ({"good": 1, "fine": 1}, None, "scale is unknown"),
        ({"good": 11}, (1, 9), "'good' the score 11"),
        ({"good": 1}, (1,), "two different numbers"),
    ],
)
def test_faulty_lexicons_are_refused(source, scale, message):
    with pytest.raises(InputError, match=message):
        Lexicon.of(source, scale)


def test_faulty_settings_are_refused(spaces, scorer, lexicon):
    with pytest.raises(InputError, match="linear, weighted, max"):
        scorer.using(fusion="mean")
    with pytest.raises(InputError, match="no model with 7 topics"):
        ValenceScorer.fit(spaces, lexicon, k=7)
    with pytest.raises(InputError, match="needs topic spaces"):
        ValenceScorer.fit(spaces.group().model)


def test_another_language_needs_its_own_lexicon(spaces):
    model = spaces.group().model
    encoder = replace(model.encoder, tokeniser=replace(spaces.tokeniser, language="spanish"))
    group = replace(spaces.group(), model=replace(model, encoder=encoder))
    spanish = replace(spaces, groups=[group])
    with pytest.raises(InputError, match="in Spanish"):
        ValenceScorer.fit(spanish)
    good, not_good = ValenceScorer.fit(spanish, {"bueno": 1, "malo": -1}).score(
        ["Es bueno", "Nunca es bueno"]
    )
    assert good > 0 > not_good


@pytest.mark.parametrize("paper", [False, True])
def test_a_fit_for_some_texts_scores_them_as_the_whole_fit_does(
    spaces, lexicon, paper, monkeypatch
):
    for module in (fitting, regression):
        monkeypatch.setattr(module, "COMMON_WORDS", 13)
    texts = ["The missile strike was not dreadful :-)", "Fed up with soup", " Killers "]
    whole = ValenceScorer.fit(spaces, lexicon, paper=paper)
    narrow = ValenceScorer.fit(spaces, lexicon, paper=paper, only_for=texts)
    np.testing.assert_allclose(narrow.score(texts), whole.score(texts), atol=1e-6)
    assert narrow.words(texts[2:], "goal") == pytest.approx(whole.words(texts[2:], "goal"))
    assert np.isnan(narrow.words(["bread"])) and np.isfinite(whole.words(["bread"]))


def test_a_form_that_the_spaces_lack_still_sets_the_topic(scorer):
    unknown, known, alone = scorer.score(["Armies strike", "Army strike", "Zzz strike"])
    assert max(unknown, known) < 0 and unknown < alone - 0.05


def test_clauses_are_marked_within_their_own_text():
    texts = pa.array(["cut, off", "a, b: 1,000;\nc", None, "é,", " d", ""], pa.large_string())
    marked = mark_clauses(texts[1:]).to_pylist()
    assert marked == ["a, ǁ b: ǁ 1,000; ǁ\nc", "", "é, ǁ", " d", ""]
    assert mark_clauses(texts[:0]).to_pylist() == []
