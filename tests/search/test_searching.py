"""What users can find, and what an index refuses."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from search_corpus import SMALL, documents

import sparktopic as st
from sparktopic.readers.runs import read_run
from sparktopic.search.rankers import RANKERS

QUERIES = {"a": "ship harbour storm", "b": "the jury and the verdict", "c": "qqq", "d": "walrus"}


@pytest.mark.parametrize("ranker", RANKERS)
@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("Zyzzyvas", "rare"),
        ("1987", "rare"),
        ("xylophone", "titled"),
        ("who", "band"),
        ("vitamin D", "annual report"),
    ],
)
def test_rare_words_numbers_titles_and_stop_words_are_found(searcher, ranker, query, wanted):
    assert searcher.search(query, ranker)["id"][0] == wanted


def test_a_repeated_sentence_is_found(searcher):
    assert len(searcher.index.word_keys) < 150
    assert len(searcher.search("quartermaster", "bm25", top=100)) == 12


def test_stop_words_do_not_count_in_a_long_query(searcher):
    plain, wordy = "jury verdict trial", "Who is the jury on a verdict in the trial"
    pd.testing.assert_frame_equal(searcher.search(plain), searcher.search(wordy))


@pytest.mark.parametrize("ranker", RANKERS)
@pytest.mark.parametrize("query", ["", "?!", "qqq", None])
def test_a_query_with_no_known_word_has_no_hits(searcher, ranker, query):
    assert searcher.search(query, ranker).empty


def test_hits_name_what_they_match(searcher):
    hits = searcher.search("Ships harbour zyzzyva qqq").set_index("id")
    assert hits["words"]["rare"] == ["ships", "harbour", "zyzzyva"]
    assert [sorted(each) for each in hits["word_sets"]["rare"]] == [["harbour", "ships"]]
    assert hits["snippet"]["rare"].startswith("The zyzzyva sat")


@pytest.mark.parametrize("ranker", RANKERS)
def test_ties_go_to_the_later_id_as_in_trec_eval(searcher, ranker):
    hits = searcher.search("walrus", ranker, top=2)
    assert list(hits["id"]) == ["twin-b", "twin-a"] and hits["score"].nunique() == 1
    assert list(searcher.search("walrus", ranker, top=1)["id"]) == ["twin-b"]


def test_like_by_id_is_like_by_text_without_the_document(searcher):
    text = documents().set_index("id")["text"]["farm22"]
    by_id, by_text = searcher.like("farm22", top=5), searcher.like(text=text, top=6)
    assert by_id["id"].str.startswith("farm").all()
    assert ["farm22", *by_id["id"]] == list(by_text["id"])
    assert searcher.like("empty").empty
    with pytest.raises(st.InputError, match="No indexed document"):
        searcher.like("absent")


def test_results_do_not_depend_on_shards_row_order_or_batch(searcher):
    shuffled = documents().sample(frac=1, random_state=0)
    sharded = st.SearchIndex(**SMALL, shardSize=0.008, partitions=3).fit(shuffled)
    assert len(sharded.fitted.shards) > 3
    for ranker in RANKERS:
        hits = sharded.run(QUERIES, ranker, top=20)
        pd.testing.assert_frame_equal(hits, searcher.run(QUERIES, ranker, top=20), atol=1e-5)
        alone = searcher.search(QUERIES["b"], ranker, top=20)
        assert list(alone["id"]) == list(hits["id"][hits["query"] == "b"])


def test_a_long_document_and_a_long_query_stay_finite():
    texts = ["ship " * 100_000, "wheat barn", "ship storm", "barn storm"]
    model = st.SearchIndex(**SMALL).fit(pd.DataFrame({"text": texts}, index=[5, 6, 7, 8]))
    for ranker in RANKERS:
        hits = model.search("ship wheat storm " * 100, ranker)
        assert sorted(hits["id"]) == ["5", "6", "7", "8"] and np.isfinite(hits["score"]).all()


def test_one_document_can_be_indexed():
    model = st.SearchIndex().fit(pd.DataFrame({"id": [7.0], "text": ["Oil."]}))
    assert all(list(model.search("oil", ranker)["id"]) == ["7"] for ranker in RANKERS)


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["a", "a"], "have the id 'a'"), (["a", None], "no id.*'Barn"), (["a", " "], "no id")],
)
def test_ids_that_name_no_single_document_are_refused(ids, message):
    with pytest.raises(st.InputError, match=message):
        st.SearchIndex().fit(pd.DataFrame({"id": ids, "text": ["Ship.", "Barn."]}))


def test_an_exact_copy_of_a_row_counts_once_and_a_title_twice():
    frame = pd.DataFrame(
        [("a", "Oil", "Prices rose."), ("b", "Oil", "OIL\nPrices rose."), ("c", None, "Wheat.")]
        * 2,
        columns=["id", "title", "text"],
    )
    model = st.SearchIndex(paperRankers=False).fit(frame)
    assert list(model.fitted.shards[0].lengths) == [4, 4, 1]
    with pytest.raises(st.InputError, match="--paper-rankers"):
        model.search("oil", "plsa")


def test_load_gives_what_was_saved(saved_index, searcher, tmp_path):
    model = st.SearchIndex.load(saved_index)
    pd.testing.assert_frame_equal(model.search("ship"), searcher.search("ship"))
    found = model.setTop(2).transform(pd.DataFrame({"text": ["walrus", "qqq"]}))["hits"]
    assert [[hit["id"] for hit in hits] for hits in found] == [["twin-b", "twin-a"], []]
    st.SearchIndex(k=5).save(tmp_path / "estimator")
    assert st.SearchIndex.load(tmp_path / "estimator").getK() == 5


def test_the_command_needs_no_pyspark(saved_index):
    code = (
        "import sys; sys.modules['pyspark'] = None; from sparktopic.cli import main; "
        f"main(['search', {str(saved_index)!r}, 'vitamin D'])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "[bold]Vitamin D" in done.stdout, done.stderr


def test_a_run_keeps_every_digit_and_ids_with_spaces(saved_index, searcher, tmp_path):
    queries, out, qrels = (tmp_path / name for name in ("queries.tsv", "run", "qrels.tsv"))
    queries.write_text("q 1\tvitamin D\nq2\tqqq\n")
    arguments = ("search", saved_index, "--queries", queries, "--out", out)
    assert data_of(*arguments)["answered"] == 1
    assert out.read_text().startswith("q%201 Q0 annual%20report 1 ")
    assert list(read_run(out)["score"]) == list(searcher.run(["vitamin D"])["score"])
    qrels.write_text("q 1\tannual report\t1\n")
    assert data_of("evaluate", "retrieval", out, "--qrels", qrels)["runs"][0]["map"] == 1
    assert "--overwrite" in run(*arguments).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "exactly one"),
        (["ship", "--like", "rare"], "exactly one"),
        (["ship", "--out", "run"], "go together"),
        (["ship", "--ranker", "best"], "bm25+feedback"),
        (["ship", "--top", "0"], "1 or more"),
    ],
)
def test_mistakes_get_a_message(saved_index, arguments, message):
    result = run("search", saved_index, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_words_that_no_document_has_are_named(searcher):
    assert searcher.unknown_words("Amongst the jury, a verdcit of 4711") == ["verdcit", "4711"]


def test_a_headline_column_gives_the_titles():
    frame = documents().rename(columns={"title": "Headline"})
    assert st.SearchIndex(**SMALL).fit(frame).search("xylophone")["id"][0] == "titled"


@pytest.mark.parametrize("stem", [True, False])
def test_an_unknown_word_is_found_with_other_accents(stem):
    texts = ["Piñata café.", "Una piñata.", "Pinatá.", "El año.", "El ano.", "Łódź.", "Cancun."]
    settings = {"language": "spanish", "stem": stem, "numModels": 0, "shardSize": 0.001}
    searcher = st.SearchIndex(**settings).fit(pd.DataFrame({"text": texts})).searcher
    wanted = {"cafe": "0", "lodz": "5", "Cancún": "6", "ano": "4", "año": "3", "cafè": "0"}
    run = searcher.run({query: query for query in wanted})
    assert list(zip(run["query"], run["id"], strict=True)) == list(wanted.items())
    assert searcher.unknown_words("cafe lodz qqq") == ["qqq"]
    if not stem:
        hits = searcher.search("pinata")
        assert sorted(hits["id"]) == ["0", "1"] and hits["words"][0] == ["pinata"]


def test_an_index_with_no_models_ranks_by_bm25(searcher, tmp_path):
    documents().to_csv(tmp_path / "corpus.csv", index=False)
    data = data_of("index", tmp_path / "corpus.csv", "--out", tmp_path / "index", "--models", 0)
    assert data["topics"] == data["word_sets"] == 0
    plain = st.Searcher(tmp_path / "index")
    pd.testing.assert_frame_equal(plain.run(QUERIES), searcher.run(QUERIES, "bm25"))
    for ranker in ("aplm", "htm"):
        with pytest.raises(st.InputError, match=r"--models.*bm25\+feedback"):
            plain.search("ship", ranker)
