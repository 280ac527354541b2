import pytest

from sparktopic.errors import InputError
from sparktopic.readers.topic_lists import read_topic_lists


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spaces.txt", "oil price café\n\nbank loan\n"),
        ("commas.txt", "\ufeff# My topics\r\noil, price, café\r\nbank, loan,\r\n"),
        ("named.txt", "Topic 0: oil price café\nMoney matters: bank; loan"),
        ("mallet.txt", "0\t0.25\toil price café \n1\t0.5\tbank loan \n"),
        ("gensim.txt", '(0, \'0.3*"oil" + 0.2*"price" + 0.1*"café"\')\n0.5*"bank" + 0.1*"loan"'),
        ("ours.csv", '"topic","label","words"\n0,"a, b","oil, price, café"\n1,"c","bank, loan"\n'),
        ("title.csv", "My topics\n\nTopic;Words\n0;oil price café\n;\n1;bank loan\n"),
        (
            "bert.csv",
            "Topic,Representation\n-1,\"['oil', 'price', 'café']\"\n0,\"['bank', 'loan']\"",
        ),
        ("wide.tsv", "Topic\tWord 1\tWord 2\tWord 3\n0\toil\tprice\tcafé\n1\tbank\tloan\t\n"),
        ("long.csv", "word,topic\noil,0\nbank,1\nprice,0\nloan,1\ncafé,0\n"),
        ("lists.json", '[["oil", "price", "café"], ["bank", "loan"]]'),
    ],
)
def test_each_way_to_keep_topics_gives_the_same_lists(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_topic_lists(tmp_path / name) == [["oil", "price", "café"], ["bank", "loan"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("empty.txt", "", "no topic"),
        ("column.txt", "oil\nprice\n", "line 1: a topic needs two"),
        ("cut.json", '[["oil"', "not JSON"),
        ("unquoted.csv", "topic,words\n0,oil price\n1,bank,loan\n2,a b\n", "line 3"),
    ],
)
def test_a_file_that_is_not_topics_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_topic_lists(tmp_path / name)


def test_a_topic_about_words_is_not_taken_for_a_header(tmp_path):
    lines = ["topic,model,word,corpus", "oil,price,barrel,crude"]
    (tmp_path / "topics.csv").write_text("\n".join(lines))
    assert read_topic_lists(tmp_path / "topics.csv") == [line.split(",") for line in lines]
