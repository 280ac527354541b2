"""Other encodings and layouts give the right words, a refusal or a warning; never silent garble."""

import warnings

import numpy as np
import pytest
import typer

from sparktopic.cli.settings_file import apply_settings
from sparktopic.embeddings.vector_files import VectorFile
from sparktopic.errors import InputError, InputWarning
from sparktopic.readers.in_memory import read_in_memory
from sparktopic.readers.sheets import read_lines
from sparktopic.readers.word_lists import read_words

WORDS = {
    "cp1252": "café naïve",
    "cp1251": "достопримечательность благотворительность",
    "cp1256": "المستشفيات الجامعية",
    "cp874": "มหาวิทยาลัยธรรมศาสตร์ กรุงเทพมหานคร",
    "shift_jis": "図書館 新聞",
    "iso2022_jp": "図書館 新聞",
    "gbk": "图书馆 历史",
}
READERS = {
    "corpus": lambda path, encoding: read_in_memory(path, 1e6, encoding=encoding).text[0],
    "sheet": lambda path, encoding: read_lines(path, encoding)[0].strip(),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize(("legacy", "words"), WORDS.items(), ids=WORDS)
def test_a_file_is_read_only_in_its_own_encoding(write, read, legacy, words):
    for encoding in (legacy, "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        path = str(write("a.txt", f"{words}\n".encode(encoding)))
        with warnings.catch_warnings():
            warnings.simplefilter("error", InputWarning)
            assert read(path, encoding) == words
        with pytest.raises(InputError, match="--encoding"):
            read(path, None)
        with pytest.raises(InputError, match="Save it as UTF-8"):
            read_words(path)


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize("named", ["latin-1", "cp1251", "utf-16-le"])
def test_utf8_read_as_another_encoding_gets_a_warning(write, read, named):
    with pytest.warns(InputWarning, match="looks like UTF-8"):
        read(str(write("a.txt", "café\n")), named)


def test_a_huge_binary_file_is_refused_from_its_first_bytes(write, tmp_path):
    write("a.txt", "words")
    with write("disk.img", b"").open("wb") as file:
        file.truncate(1 << 28)
    with pytest.raises(InputError, match=r"'disk\.img', line 1: this is not a plain text file"):
        read_in_memory(str(tmp_path), most_bytes=0)


@pytest.mark.parametrize("header", ["", "2 2\n"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(".", ","),
    ],
)
def test_vectors_as_people_save_them(write, header, change):
    read = VectorFile.read(str(write("v.txt", change(header + "café 0.5 1.5\ntea -2.5 0.0\n"))), 9)
    assert read.words.to_pylist() == ["café", "tea"]
    np.testing.assert_array_equal(read.vectors, [[0.5, 1.5], [-2.5, 0]])


def test_a_vectors_word_in_another_encoding_does_not_become_another_word(write):
    path = write("v.txt", "résumé 1 2\ntea 3 4\n".encode("cp1252"))
    with pytest.warns(InputWarning, match="not UTF-8"):
        read = VectorFile.read(str(path), 9)
    assert (read.words.to_pylist(), read.vectors.tolist()) == (["tea"], [[3, 4]])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_stop_words_as_people_save_them(write, end):
    lines = ["\ufeff# Our list", "", "said | a verb", 'café;"mr"', "#", "inc"]
    assert read_words(str(write("stop.txt", end.join(lines)))) == ["said", "café", "mr", "inc"]
    with pytest.warns(InputWarning, match="no words"):
        read_words(str(write("stop.txt", end)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed = 1\nalpha = 0,5\n", "alpha = 0,5.*point for decimals"),
        ("seed =\xa01\n", r"seed =\\xa01"),
        ("seed = 1\n".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_faulty_settings_file_shows_its_fault(write, content, message):
    with pytest.raises(typer.BadParameter, match=message):
        apply_settings(None, write("settings.toml", content))
