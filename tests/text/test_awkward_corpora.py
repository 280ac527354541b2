"""Whole fits on corpora that trip up other tools."""

import numpy as np
import pandas as pd
import pytest

import sparktopic as st

SENTENCE = "Central banks raised interest rates while markets watched inflation and wages. "


def fit(texts):
    return st.HTM(k=2, maxIter=3).fit(pd.DataFrame({"text": texts}))


def test_chinese_topics_have_pairs_of_characters_and_never_sentences():
    model = fit(["我喜欢学习历史。他喜欢踢足球。", "今天天气很好！明天会下雨吗？"] * 4)
    words = {word for topic in model.topics(20).words for word in topic}
    assert {"历史", "足球", "天气"} <= words
    assert max(map(len, words)) == 2 and "史他" not in words


@pytest.mark.parametrize("texts", [[SENTENCE] * 5000, [SENTENCE * 5000]], ids=["rows", "one row"])
def test_one_sentence_over_and_over_keeps_its_words(texts):
    model = fit(texts)
    assert model.summary.tokens == 5000 * len(model.vocabulary) > 0
    assert model.infer([SENTENCE]).sum() == pytest.approx(1)


def test_asking_again_gives_the_same_mixture(tmp_path):
    model = fit(["river bank water boat", "bank loan money rate"] * 10)
    answers = [model.infer(["river bank loan"]) for _ in range(20)]
    model.save(tmp_path / "model")
    answers.append(st.FittedTopics.load(tmp_path / "model").infer(["river bank loan"]))
    assert len(np.unique(answers, axis=0)) == 1
