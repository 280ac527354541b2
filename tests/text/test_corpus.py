from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from sparktopic.text import encoder
from sparktopic.text.corpus import Corpus
from sparktopic.text.settings import TextSettings

FRUIT = ["pear", "mango", "kiwi", "date", "plum", "lime"]
DISCLAIMER = "This message is confidential."


def build(texts, partitions=None, **settings):
    return Corpus.from_texts(texts, TextSettings(**settings), partitions)


def words(texts, partitions=None, **settings):
    return build(texts, partitions, **settings).vocabulary.words.to_pylist()


def decode(block, vocabulary):
    tokens = np.array(vocabulary.words.to_pylist())[block.tokens]
    return [each.tolist() for each in np.split(tokens, block.token_offsets[1:-1])]


@pytest.mark.parametrize("partitions", [1, 4])
def test_equally_common_words_go_in_alphabetical_order(partitions):
    assert words(["pear fig", "kiwi date"], partitions, max_vocab=2) == ["date", "fig"]


@pytest.mark.parametrize("partitions", [1, 3])
def test_a_stem_is_shown_as_its_commonest_spelling(partitions):
    texts = ["Companies companies", "company", "Company COMPANY"]
    assert words(texts, partitions) == ["company"]


def test_a_stems_spellings_count_as_one_document():
    assert words(["company companies oil", "oil"], min_df=2) == ["oil"]


@pytest.mark.parametrize(("min_df", "max_df", "low", "high"), [(3, 20, 3, 20), (0.07, 0.5, 7, 50)])
@pytest.mark.parametrize("partitions", [1, 7])
def test_the_vocabulary_and_blocks_equal_plain_counting(
    monkeypatch, partitions, min_df, max_df, low, high
):
    monkeypatch.setattr(encoder, "_PIECE_BYTES", 300)
    rng = np.random.default_rng(0)
    texts = [[f"w{n}" for n in rng.zipf(1.3, rng.integers(30)) % 80] for _ in range(100)]
    counts = Counter(word for text in texts for word in text)
    frequencies = Counter(word for text in texts for word in set(text))
    kept = [word for word in counts if low <= frequencies[word] <= high]
    kept = sorted(kept, key=lambda word: (-counts[word], word))[:15]
    corpus = build(texts, partitions, min_df=min_df, max_df=max_df, max_vocab=15)
    assert corpus.vocabulary.words.to_pylist() == kept
    found = [row for block in corpus.blocks.collect() for row in decode(block, corpus.vocabulary)]
    assert sorted(found) == sorted([word for word in text if word in kept] for text in texts)


def test_a_sentence_that_many_documents_repeat_is_dropped_also_from_new_text():
    texts = [f"Ripe {fruit}. {DISCLAIMER}" for fruit in FRUIT]
    corpus = build(texts, 3)
    assert sorted(corpus.vocabulary.words.to_pylist()) == sorted([*FRUIT, "ripe"])
    assert "confidential" in words(texts, drop_repeated=False)
    assert "confidential" in words(texts[:4])

    corpus = build([*texts, "A confidential mango."])
    block = corpus.encoder(pa.array([f"{DISCLAIMER.upper()} Kiwi.", "Confidential kiwi."]))
    assert decode(block, corpus.vocabulary) == [["kiwi"], ["confidential", "kiwi"]]


def test_copies_of_a_whole_document_keep_their_words():
    assert words(["Pear. Date."] * 9 + ["Pear. Kiwi."]) == ["pear", "date", "kiwi"]
