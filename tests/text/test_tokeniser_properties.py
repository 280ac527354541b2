"""What holds for any text. The examples are generated, and the same in every run."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as some

from sparktopic.text import markup
from sparktopic.text.scanner import scan_texts
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokeniser

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)
PLAIN = Tokeniser.from_settings(TextSettings(language="none", strip_markup=False))
USUAL = Tokeniser.from_settings(TextSettings())
prose = some.lists(
    some.sampled_from([*"abÉéñж图书कित5.!?,'- \n", "\n\n", ". ", "river", "<b>", "&amp;"]),
    max_size=40,
).map("".join)


def sentences(tokeniser, *texts):
    """For each text, its sentences as lists of spellings."""
    part = tokeniser(pa.array(texts, pa.large_string()))
    block, spellings = part.block, np.array(part.spellings.to_pylist(), object)
    found = [
        each.tolist() for each in np.split(spellings[block.tokens], block.sentence_offsets[1:])
    ]
    ends = block.document_offsets
    return [found[ends[row] : ends[row + 1]] for row in range(len(texts))]


@seeded
@given(some.lists(some.text() | prose | some.none(), min_size=1, max_size=4))
def test_any_texts_give_words_that_do_not_depend_on_their_neighbours(texts):
    together = sentences(USUAL, *texts)
    assert together == [sentences(USUAL, text)[0] for text in texts]
    assert all(words and all(words) for document in together for words in document)


@seeded
@given(some.text("abcéж ,;()\t"))
def test_words_are_the_runs_of_letters(text):
    (document,) = sentences(PLAIN, text)
    assert [word for words in document for word in words] == re.findall(r"\b\w{2,50}\b", text)


@seeded
@given(prose)
def test_case_line_ends_and_padding_change_nothing(text):
    first, *others = sentences(
        PLAIN, text, text.upper(), text.replace("\n", "\r\n"), f"\ufeff {text} "
    )
    assert others == [first] * 3


@seeded
@given(some.text("abéñüйế한글 ,!"))
def test_composed_and_decomposed_accents_give_the_same_words(text):
    composed, decomposed = sentences(PLAIN, text, unicodedata.normalize("NFD", text))
    assert composed == decomposed


@seeded
@given(prose, prose)
def test_a_blank_line_ends_a_sentence(first, second):
    one, other, joined = sentences(PLAIN, first, second, f"{first}\n\n{second}")
    assert joined == one + other


def test_a_terminals_colour_codes_do_not_join_words():
    assert sentences(USUAL, "\x1b[1;32mrivers flood\x1b[0m") == [[["rivers", "flood"]]]


@seeded
@given(
    some.lists(some.lists(some.sampled_from([*"Ma \n", "A" * 29, "b" * 30, "!" * 30]), max_size=9))
)
def test_encoded_data_goes_wherever_its_pattern_matches(pieces):
    texts = ["M" + "!" * 60, *map("".join, pieces)]
    expected = [re.sub(markup._ENCODED, " ", text) for text in texts]
    assert markup.strip_markup(pa.array(texts, pa.large_string())).to_pylist() == expected


def test_more_distinct_words_than_the_first_table_holds():
    words = [f"w{number}" for number in range(300_000)] * 2
    scan = scan_texts(pa.array([" ".join(words)], pa.large_string()))
    assert scan.spellings.take(scan.tokens).to_pylist() == words
    assert len(scan.spellings) == 300_000
