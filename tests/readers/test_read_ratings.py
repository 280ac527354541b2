import pytest

from sparktopic.errors import InputError
from sparktopic.readers.ratings import read_lexicon, read_rated_sentences

HEADLINES = """<corpus task="affective text">
<instance id="7">Joy at A&E, again</instance>
<instance id="9">Storm &amp; flood kill two</instance>
</corpus>
"""
RATED = [["Joy at A&E, again", 32.0], ["Storm & flood kill two", -48.0]]


@pytest.mark.parametrize(
    "content",
    [
        "null\t1\t0.8\t[1, 2, 1]\r\nfed up\t-1\t0.5\t[-1, -2, 0]\r\n",
        ",Word,V.Mean.Sum,V.SD.Sum,A.Mean.Sum\n1,null,1,2.2,3\n2,fed up,-1,1.5,4\n",
        "null,1\nfed up,-1\n",
        "null\t1\nfed up\t-1\n",
        "1\tnull\n-1\tfed up\n",
        "My words\n\nWort;Wert\nnull;1,0\nfed up;−1,0\nunrated;\n",
        "Word\tArousal\tValence\nnull\t3\t1\nfed up\t4\t-1\n",
        "word,sentiment\nnull,Positive\nfed up,negative\n",
    ],
)
def test_lexicons_in_any_layout(write, content):
    lexicon = read_lexicon(write("lexicon.txt", content))
    assert lexicon.to_numpy().tolist() == [["null", 1], ["fed up", -1]]


@pytest.mark.parametrize("content", ["good\nbad\n", "1,2\n3,4\n", "good,fine\nbad,poor\n"])
def test_a_lexicon_needs_words_and_scores(write, content):
    with pytest.raises(InputError, match="a column of words and a column of scores"):
        read_lexicon(write("lexicon.csv", content))


def test_a_total_row_does_not_become_a_word(write):
    assert len(read_lexicon(write("lexicon.csv", "good,7\nbad,2\ntotal,5\n"))) == 3
    with pytest.raises(InputError, match="line 3: 'Total' in column 1 is the sum"):
        read_lexicon(write("lexicon.csv", "good,7\nbad,2\nTotal,9\n"))


@pytest.mark.parametrize(
    ("name", "sentences", "gold"),
    [
        ("s.xml", HEADLINES, "9 -48\n7 32\n"),
        ("s.xml", HEADLINES, "id,valence\n007,32\n9.0,-48\n"),
        ("s.txt", "Joy at A&E, again\nStorm & flood kill two\n\n", "32\n-48\n"),
        ("s.txt", "Joy at A&E, again\nUnrated\nStorm & flood kill two\n", "1 32\n3 -48\n"),
        ("s.csv", 'text,id\n"Joy at A&E, again",a\nStorm & flood kill two,b\n', "b,-48\na,32\n"),
        ("s.tsv", "7\tJoy at A&E, again\n9\tStorm & flood kill two\n", "7\t32\n9\t-48\n"),
        ("s.txt", "1\t32\tJoy at A&E, again\n2\t-48\tStorm & flood kill two\n", None),
        ("s.csv", 'sentence,mark\n"Joy at A&E, again",32\nStorm & flood kill two,-48\n', None),
    ],
)
def test_sentences_meet_their_scores(write, name, sentences, gold):
    rated = read_rated_sentences(write(name, sentences), gold and write("gold.txt", gold))
    assert rated[["text", "score"]].to_numpy().tolist() == RATED


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (None, "no column of scores"),
        ("7 32\n500 1\n", "line 2: '500' in column 1 is not the id of a sentence"),
        ("7 32\n7 1\n", "came before"),
        ("1\n2\n3\n", "3 scores and no ids"),
    ],
)
def test_a_gold_file_must_fit(write, gold, message):
    with pytest.raises(InputError, match=message):
        read_rated_sentences(write("s.xml", HEADLINES), gold and write("gold.txt", gold))


def test_semeval_headlines_are_a_corpus_too(parse):
    assert parse("headlines.xml", HEADLINES) == [
        {"id": "7", "text": RATED[0][0]},
        {"id": "9", "text": RATED[1][0]},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text,score\n1,So good,2.5\n2,So bad,-1\nTotal,,1.5\n", "line 4: .*no sentence"),
        ("id,score\n1,2.5\n2,-1\n", "no column of sentences"),
    ],
)
def test_a_score_needs_its_sentence(write, content, message):
    with pytest.raises(InputError, match=message):
        read_rated_sentences(write("rated.csv", content))
