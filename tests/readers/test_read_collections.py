import pytest
from gensim.test.utils import datapath

from sparktopic.errors import InputError
from sparktopic.readers.wikitext import plain_text

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">
<page><title>Oil</title><ns>0</ns><id>1</id>
  <revision><id>10</id><text>old</text></revision>
  <revision><id>11</id><text>new &amp; long</text></revision></page>
<page><title>Crude</title><ns>0</ns><id>2</id><redirect title="Oil"/>
  <revision><text>#WEITERLEITUNG [[Oil]]</text></revision></page>
<page><title>Talk:Oil</title><ns>1</ns><id>3</id><revision><text>chat</text></revision></page>
<page><title>Blank</title><ns>0</ns><id>4</id><revision><text/></revision></page>
</mediawiki>
"""


def test_trec_documents_have_their_headline_text_and_other_fields(parse):
    first, second = parse(
        "news",
        "<DOC>\n<DOCNO> A-1 </DOCNO><HEAD>Oil</HEAD><BYLINE>Ann</BYLINE>\n"
        "<TEXT>\n<P>R&notes &amp; 1 < 2</P>\n<P>Two&hyph;fold</P></TEXT>\n<TEXT>More</TEXT>\n"
        "</DOC><DOC><DOCNO>A-2</DOCNO><TEXT></TEXT></DOC>\n",
    )
    assert first == {
        "id": "A-1",
        "text": "Oil\n\nR&notes & 1 < 2\n\nTwo-fold\n\nMore",
        "title": "Oil",
        "byline": "Ann",
    }
    assert (second["id"], second["text"]) == ("A-2", "")


@pytest.mark.parametrize(
    "content",
    [
        '<?xml version="1.0"?>\n<all>\n<doc><docno>1</docno><title>Wing\nlift</title>\n'
        "<text>Wing lift is high</text></doc>\n</all>",
        "<doc><docno>1</docno><text><![CDATA[Wing lift is high]]></text></doc>",
        '<DOC id="1"><BODY><SLUG>x</SLUG><TEXT>Wing lift is high</TEXT></BODY></DOC>',
        "<DOC><DOCNO>1</DOCNO><DOCHDR>200 OK</DOCHDR><html><script>x()</script>"
        "<br>Wing lift is high</html></DOC>",
    ],
)
def test_kinds_of_trec_document_give_their_text_once(parse, content):
    assert [(row["id"], row["text"]) for row in parse("a.xml", content)] == [
        ("1", "Wing lift is high")
    ]


def test_reuters_stories_without_a_body_are_kept(parse):
    rows = parse(
        "a.sgm",
        '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n'
        '<REUTERS TOPICS="YES" NEWID="1"><TOPICS><D>oil</D><D>gas</D></TOPICS>\n'
        "<TEXT>&#2;<TITLE>UP</TITLE><BODY>&lt;XON> rose.&#3;</BODY></TEXT></REUTERS>\n"
        '<REUTERS NEWID="2"><TEXT TYPE="BRIEF"><TITLE>FLASH</TITLE>Blah.</TEXT></REUTERS>\n'
        '<REUTERS NEWID="3"><TEXT TYPE="UNPROC">&#2;Raw table</TEXT></REUTERS>\n',
    )
    assert [row["text"] for row in rows] == ["UP\n\n<XON> rose.", "FLASH", "Raw table"]
    assert (rows[0]["id"], rows[0]["topics"], rows[0]["has_topics"]) == ("1", "oil,gas", "YES")


@pytest.mark.parametrize(
    "content",
    [
        '<doc id="7" url="u?a=7" title=""Al" Bo">\nAl\n\nSings.\n</doc>\n',
        '{"id": "7", "url": "u?a=7", "title": "\\"Al\\" Bo", "text": "Al\\n\\nSings."}\n',
    ],
)
def test_wikiextractor_output(write, records, content):
    folder = write("out/AA/wiki_00", content).parents[1]
    assert list(records(folder).values()) == [
        {"id": "7", "url": "u?a=7", "title": '"Al" Bo', "text": "Al\n\nSings."}
    ]


def test_smart_records_may_be_empty_or_repeat_a_field(parse):
    rows = parse("a.all", ".I 01\r\n.T\r\nLift  \r\n.W\r\na\r\n.X\r\n1 2\r\n.W\r\nb\r\n.I 2\r\n")
    assert [(row["id"], row["text"]) for row in rows] == [("01", "Lift\n\na\nb"), ("2", "")]
    assert rows[0]["citations"] == "1 2"


def test_a_dump_gives_the_last_revision_of_each_article(parse):
    assert parse("dump.xml", DUMP) == [
        {"id": "1", "text": "new & long", "title": "Oil"},
        {"id": "4", "text": "", "title": "Blank"},
    ]


@pytest.mark.parametrize(
    ("format", "content", "problem"),
    [
        ("trec", "\n<DOC><DOCNO>1</DOCNO>\n<DOC></DOC>", "line 2: this <doc> is never closed"),
        ("trec", "<DOC><DOCNO>1</DOCNO></DOC>\n<DOC>cut", "line 2: this <doc> is never closed"),
        ("trec", "<DOC><DOCNO>1</DOCNO></DOC>\nlost words", "line 2: there is text outside"),
        ("trec", "<DOC><TEXT>a</TEXT></DOC>", "line 1: the document has no id"),
        ("reuters", "<REUTERS></REUTERS>", "line 1: the story has no id"),
        ("smart", "words\n.I 1\n", "line 1: a SMART file must start"),
        ("mediawiki", DUMP[:-30], "line 8: the XML is damaged"),
    ],
)
def test_a_malformed_collection_is_reported_by_line(parse, format, content, problem):
    with pytest.raises(InputError, match=problem):
        parse("a", content, format=format)


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        ("'''Oil''' is a [[fuel]] of [[Motor car|cars]].", "Oil is a fuel of cars."),
        ("A{{box|a={{b|c}}\n|d}} ({{IPA|x}}) b", "A b"),
        ('A<ref name="x"/> b<ref>{{cite}} note</ref><!-- hm --> c', "A b c"),
        ("A\n{| class=x\n|-\n|\n{|\n|inner\n|}\n|cell\n|}\nB", "A\n\nB"),
        ("[[Datei:A.jpg|mini|A [[cat]] in [[w:x|y]]]]Text", "Text"),
        ("A\n== See also ==\n* one\n* two\n[[Kategorie:Öl|Oel]]\n[[fr:Huile]]", "A\n\none\n\ntwo"),
        (
            "[[wikt:oil|Oil]] in [[Alien: Covenant]] &amp; [http://a.b c]",
            "Oil in Alien: Covenant & c",
        ),
        ("Left {{ open", "Left {{ open"),
    ],
)
def test_wikitext_becomes_prose(wikitext, prose):
    assert plain_text(wikitext) == prose


def test_the_corpora_that_gensim_ships_are_read(records):
    assert len(records(datapath("lee_background.cor"))) == 300
    dump = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
    texts = [plain_text(page["text"]) for page in records(datapath(dump)).values()]
    assert len(texts) == 106
    assert texts[0].startswith("Anarchism is a political philosophy")
    everything = "".join(texts)
    assert not [mark for mark in ("[[", "{{", "<ref", "Category:", "thumb|") if mark in everything]
