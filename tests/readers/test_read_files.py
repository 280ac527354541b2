import bz2
import gzip

import pytest

from sparktopic.errors import InputError

ODD_NAMES = ["_draft.txt", "a [1].txt", "b{c}%20+.txt", "empty", "sub/deep/é.md"]


def test_a_folder_gives_one_document_per_file_whatever_its_name(write, records, tmp_path):
    texts = {name: "" if name == "empty" else f"{name}\nline two" for name in ODD_NAMES}
    for name, text in texts.items():
        write(name, text)
    for marker in ("_SUCCESS", ".DS_Store", ".git/config", "__MACOSX/a.txt"):
        write(marker, b"\0\0\0\xff")
    assert records(tmp_path) == {name: {"text": text} for name, text in texts.items()}


def test_a_file_gives_one_document_per_line_blank_ones_too(write, records):
    assert records(write("a [1].txt", "\ufeffone\r\n\nform\x0cfeed\0")) == {
        "a [1].txt:1": {"text": "one"},
        "a [1].txt:2": {"text": ""},
        "a [1].txt:3": {"text": "form\x0cfeed\0"},
    }


def test_text_that_spark_wrote_is_read_by_line(write, records):
    assert len(records(write("out/part-00000-ab.txt", "one\ntwo\n").parent)) == 2


def test_a_table_is_recognised_by_its_header(parse):
    assert parse("export.txt", "id\ttext\n1\tOil\n") == [{"id": "1", "text": "Oil"}]
    assert parse("prose.txt", "First, text, then more\n") == [{"text": "First, text, then more"}]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.txt", ["a.txt"]),
        ("**/*.txt", ["a.txt", "x/b.txt", "y/c.txt"]),
        ("{x,y}/*.txt", ["x/b.txt", "y/c.txt"]),
        ("[x]", ["x/b.txt"]),
    ],
)
def test_patterns(write, records, tmp_path, pattern, names):
    for name in ("a.txt", "x/b.txt", "y/c.txt", "y/d.md"):
        write(f"in [1]/{name}", "words")
    assert list(records(tmp_path / "in [1]" / pattern)) == names


def test_linked_folders_are_followed_but_not_in_circles(write, records, tmp_path):
    folder = write("in/a.txt", "a").parent
    (folder / "more").symlink_to(write("elsewhere/b.txt", "b").parent)
    (folder / "loop").symlink_to(folder)
    assert list(records(folder)) == ["a.txt", "more/b.txt"]


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress)])
def test_compressed_files_are_read_whole_or_reported(parse, suffix, compress):
    data = compress(b"id,text\n1,a\n") + compress(b"2,b\n")
    assert [row["text"] for row in parse(f"a.csv.{suffix}", data)] == ["a", "b"]
    for damaged in (data[:-6], b"not compressed"):
        with pytest.raises(InputError, match="damaged or cut short"):
            parse(f"a.{suffix}", damaged)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("word", ["café", "plain words"])
def test_another_encoding_is_refused_until_it_is_named(parse, encoding, word):
    data = f"text\n{word}\n".encode(encoding)
    assert parse("a.csv", data, encoding=encoding) == [{"text": word}]
    if data != f"text\n{word}\n".encode():
        with pytest.raises(InputError, match="--encoding"):
            parse("a.csv", data)


def test_a_bad_byte_far_into_a_file_is_reported_by_line(parse):
    with pytest.raises(InputError, match=r"'a\.txt', line 20001: the bytes are not utf-8"):
        parse("a.txt", b"plain words\n" * 20_000 + b"caf\xe9\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("scan", b"%PDF-1.4\nobj\n", "'scan', line 1: this is not a plain text file"),
        ("blob.bin", b"\x89\0\0\0\0\x01", "'blob.bin', line 1: this is not a plain text file"),
        ("book.xlsx", b"PK", "Save the sheet as CSV"),
        ("all.tar.gz", b"x", "Unpack it first"),
        ("meta.csv", b"id,label\n1,a\n", r"different formats: 'meta.csv' \(csv\), 'a.txt'"),
        ("b.txt", b"<DOC><DOCNO>1</DOCNO></DOC>", r"different formats: .*'b.txt' \(trec\)"),
    ],
)
def test_a_stranger_in_a_text_folder_is_named(write, records, tmp_path, name, content, message):
    write("a.txt", "words")
    write(name, content)
    with pytest.raises(InputError, match=message):
        records(tmp_path)


def test_unknown_xml_is_not_read_as_lines(parse):
    with pytest.raises(InputError, match="neither TREC documents nor a MediaWiki dump"):
        parse("feed.xml", "<rss>\n<item>Oil</item>\n</rss>")
