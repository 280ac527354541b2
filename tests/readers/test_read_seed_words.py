import pytest

import sparktopic as st

SEEDS = [("Oil prices", ["crude", "barrel"]), ("Sport", ["goal", "league"])]


def read(tmp_path, text, name="seeds.txt"):
    path = tmp_path / name
    path.write_bytes(text.encode())
    return st.read_seed_words(path)


@pytest.mark.parametrize(
    "text",
    [
        "Oil prices: crude barrel\nSport: goal league",
        "\ufeffMy seeds\r\n\r\nOil prices : crude, barrel,\r\n# a: b\r\nSport:goal;league\r\n",
        '"Oil prices" = ["crude", "barrel"]\nSport = [\'goal\', \'league\']\n',
        "Oil prices:\n  - crude\n  - barrel\nSport: [goal, league]\n",
        "- Oil prices: crude\n- Sport: goal league\n- oil prices: barrel\n",
        'topic,words\nOil prices,"crude, barrel"\nSport,goal league\n',
        "topic,words\nOil prices,crude,barrel\nSport,goal,league\n",
        "My seeds;;\n;;\nTOPIC;Word 1;Word 2\nOil prices;crude;barrel\n;;\nSport;goal;league\n",
        "Seed\tTopic\tnote\ncrude\tOil prices\tx\nbarrel\t\t\ngoal\tSport\t\nleague\tSport\t\n",
        "| Topic | Words |\n|---|---|\n| Oil prices | crude barrel |\n| Sport | goal league |\n",
    ],
)
def test_ways_to_write_the_same_seeds(tmp_path, text):
    assert read(tmp_path, text) == SEEDS


def test_json_and_unnamed_topics(tmp_path):
    text = '{"Oil prices": ["crude", "barrel"], "Sport": "goal league"}'
    assert read(tmp_path, text, "seeds.JSON") == SEEDS
    assert read(tmp_path, "crude barrel\n\ngoal league\n") == [("", words) for _, words in SEEDS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Oil,crude,barrel\nSport,goal,league\n", "not clear whether"),
        ("Oil: crude\ngoal league\n", "Line 2 .* no topic's name"),
        ("Oil: crude\nSport:\n", "'Sport' no words"),
        ("\n# nothing\n", "no seed words"),
    ],
)
def test_what_is_ambiguous_or_empty_is_named(tmp_path, text, message):
    with pytest.raises(st.InputError, match=message):
        read(tmp_path, text)
