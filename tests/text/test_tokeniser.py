import unicodedata

import numpy as np
import pyarrow as pa
import pytest

from sparktopic.errors import InputError
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokeniser


def tokenise(documents, stems=False, **settings):
    """Each document's sentences, each as its words joined by spaces."""
    column = documents if isinstance(documents, pa.Array) else pa.array(documents)
    part = Tokeniser.from_settings(TextSettings(**settings))(column)
    names = part.terms.take(part.term_of) if stems else part.spellings
    words = np.array(names.to_pylist(), object)[part.block.tokens]
    sentences = [" ".join(each) for each in np.split(words, part.block.sentence_offsets[1:-1])]
    offsets = part.block.document_offsets
    return [sentences[offsets[row] : offsets[row + 1]] for row in range(len(column))]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Oil rose. Gas fell! Coal? Iron", ["oil rose", "gas fell", "coal", "iron"]),
        ("Oil prices\nrose\r\nsharply", ["oil prices rose sharply"]),
        ("Oil prices\n \nGas\r\n\r\nCoal", ["oil prices", "gas", "coal"]),
        ("Fuels:\n- oil\n- gas", ["fuels", "oil", "gas"]),
        ('"Oil rose." Gas fell.', ["oil rose", "gas fell"]),
        ("Bankers met Dr. Smith and J. Jones. Oil", ["bankers met dr smith jones", "oil"]),
        ("Trade in the U.S. economy, e.g. oil", ["trade u.s economy oil"]),
        ("Oil rose 3.14 points in the 1990s", ["oil rose points"]),
        ("OIL Oil ｏｉｌ", ["oil oil oil"]),
        ("The bank's and the bank’s loans don't", ["bank bank loans"]),
        ("eco\u00adnomy", ["economy"]),
        ("oil " + "x" * 51, ["oil"]),
        *[(empty, []) for empty in ("the of and", "!!!", "", None)],
    ],
)
def test_english_sentences_and_words(text, sentences):
    assert tokenise([text]) == [sentences]


def test_combining_marks_belong_to_their_word():
    assert tokenise(["किताब पढ़ना। పుస్తకం"]) == [["किताब पढ़ना", "పుస్తకం"]]
    forms = [unicodedata.normalize(form, "CAFÉ café") for form in ("NFC", "NFD")]
    assert tokenise(forms) == [["café café"]] * 2


def test_chinese_gives_pairs_of_characters_within_sentences():
    found = tokenise(["我喜欢学习历史。他喜欢踢足球！好吗？"], language="none")
    assert found == [["我喜 喜欢 欢学 学习 习历 历史", "他喜 喜欢 欢踢 踢足 足球", "好吗"]]


def test_japanese_keeps_katakana_words_and_drops_particles():
    assert tokenise(["東京でコンピュータを勉強する。"], language="ja") == [
        ["東京 コンピュータ 勉強"]
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("english", "the companies and a company"),
        ("de", "die Häuser und das Haus"),
        ("FR", "l'économie et les économies"),
        ("spanish", "los gatos y el gato"),
        ("pt_BR", "os gatos e o gato"),
        ("russian", "книги и книга"),
    ],
)
def test_a_language_drops_its_stop_words_and_joins_word_forms(language, text):
    [[sentence]] = tokenise([text], stems=True, language=language)
    first, second = sentence.split()
    assert first == second


def test_stop_words_and_stemming_can_be_switched_off():
    for settings in ({"language": "none"}, {"stem": False, "default_stop_words": False}):
        assert tokenise(["the companies"], stems=True, **settings) == [["the companies"]]


def test_own_stop_words_match_however_they_are_written():
    found = tokenise(["The Reuters café sold crude oil"], stop_words=["REUTERS", "Cafe\u0301 sold"])
    assert found == [["crude oil"]]


@pytest.mark.parametrize(
    "noise",
    [
        '<a href="page.html" class=wide>',
        "<script>var tracker = 1;</script>",
        "<!-- hidden remark -->",
        "https://example.com/market/report?item=coal",
        "www.example.org/market",
        "jane.smith+news@mail.example.edu",
        "[quote=jane]",
        "&nbsp;&amp;",
        "QUJD/REVG+" * 7,
    ],
)
def test_markup_and_addresses_are_not_words(noise):
    assert tokenise([f"oil {noise} gas"]) == [["oil gas"]]


def test_what_only_looks_like_markup_stays():
    assert tokenise(["oil < gas and coal > iron"]) == [["oil gas coal iron"]]
    assert tokenise(["<p>caf&eacute;</p><p>oil</p>"]) == [["café", "oil"]]
    assert tokenise(["<table>"], strip_markup=False) == [["table"]]


def test_own_tokens_are_neither_stemmed_nor_filtered():
    found = tokenise([["The", "banks", "3", "", None], None, []], stems=True)
    assert found == [["The banks 3"], [], []]
    assert tokenise([[["a", "b"], [], ["c"]], [], [["d"]]]) == [["a b", "c"], [], ["d"]]


@pytest.mark.parametrize("column", [[1], [[1.5]], [[[["oil"]]]], [b"oil"]])
def test_other_types_are_refused(column):
    with pytest.raises(InputError, match="not text"):
        tokenise(column)


@pytest.mark.parametrize("seed", range(3))
def test_a_document_is_tokenised_alike_in_any_batch(seed):
    rng = np.random.default_rng(seed)
    odd = map(chr, [*rng.integers(0xD800, size=30), *rng.integers(0xE000, 0x110000, size=5)])
    alphabet = [
        *"abcAB  ..!'’\n-1é\u0301İß我的喜。かカ\0",
        "<b>",
        "&amp;",
        "Dr",
        "Oil",
        "oil",
        *odd,
    ]
    texts = ["".join(rng.choice(alphabet, rng.integers(60))) for _ in range(60)]
    column = pa.array(texts)
    together = tokenise(column)
    assert any(together)
    assert [tokenise(column[row : row + 1])[0] for row in range(60)] == together
    assert tokenise(texts[::-1]) == together[::-1]


def test_a_users_stop_word_drops_every_form_of_its_stem():
    tokeniser = Tokeniser.from_settings(TextSettings(stop_words=["Company"]))
    part = tokeniser(pa.array(["The company bought companies and ships."]))
    assert part.spellings.to_pylist() == ["bought", "ships"]
