import html
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from commands import data_of, run
from planted_tickets import HOSTILE, SUBJECTS, tickets, topic_of

import sparktopic as st
from sparktopic.mining.sets import WordSets
from sparktopic.reporting import junk, layout, notebook, words
from sparktopic.reporting.content import content
from sparktopic.reporting.groups import Grouping
from sparktopic.reporting.rendering import page_html
from sparktopic.reporting.survey import Survey
from sparktopic.text.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def made(ticket_model):
    return st.report(ticket_model, tickets(), by="label")


def test_figures_are_those_of_the_other_commands(ticket_model, made):
    model = st.TopicModel(ticket_model)
    assigned = model.transform(tickets()).dropna(subset="topic").set_index("id")
    npmi = model.evaluate(tickets())["npmi_by_topic"]
    assert (made.data["documents"], made.data["empty_documents"]) == (201, 1)
    for shown, listed in zip(made.data["topics"], ticket_model.describe(), strict=True):
        topic = listed["topic"]
        assert (shown["topic"], shown["label"]) == (topic, listed["label"])
        assert shown["share"] == pytest.approx(listed["share"], abs=1e-6)
        assert shown["sets"][:10] == listed["word_sets"]
        assert [shown["words"][rank][0] for rank in shown["ranks"][-1][:10]] == listed["words"]
        assert shown["coherence"] == pytest.approx(npmi[topic], abs=1e-3)
        assert shown["main_in"] == (assigned["topic"] == topic).sum()
        assert [assigned["topic"][each["id"]] for each in shown["documents"]] == [topic] * 5

    groups = made.data["groups"]
    assert groups["names"] == ["music", "money", "river", "(no value)"]
    assert groups["sizes"] == [100, 60, 39, 1]
    theta = pd.DataFrame(assigned["topicDistribution"].tolist())
    means = theta.groupby(assigned["label"].fillna("(no value)").to_numpy()).mean()
    np.testing.assert_allclose(groups["shares"], means.loc[groups["names"]].T, atol=1e-4)


def test_typical_documents_are_neither_short_nor_mixed_nor_copies(ticket_model):
    river, money = SUBJECTS["river"] + " ", SUBJECTS["money"] + " "
    texts = ["otter heron", river * 3 + money * 2, river * 3, river * 3]
    made = st.report(ticket_model, pd.DataFrame({"id": [0, 1, 2, 2], "text": texts}))
    found = made.data["topics"][topic_of(ticket_model, "river")]["documents"]
    assert [each["id"] for each in found] == ["2", "1", "0"]


def test_the_page_does_not_depend_on_order_or_partitions(ticket_model, made):
    shuffled = tickets().sample(frac=1, random_state=1)
    assert st.report(ticket_model, shuffled, by="label", partitions=7).html == made.html


def test_the_command_on_spark_writes_the_same_page(spark, ticket_model, tmp_path):
    model, corpus, out = tmp_path / "model", tmp_path / "tickets.parquet", tmp_path / "page.html"
    st.TopicModel(ticket_model).save(model)
    frame = tickets().assign(date=lambda frame: pd.to_datetime(frame["date"]).dt.date)
    frame.to_parquet(corpus)
    arguments = "report", model, corpus, "--out", out, "--by", "DATE", "--partitions", 2
    data = data_of(*arguments)
    expected = st.report(model, frame, by="date", title="Topics of tickets.parquet")
    assert out.read_text("utf-8") == expected.html
    assert (data["bytes"], data["groups"]["period"]) == (out.stat().st_size, "week")
    again = run(*arguments)
    assert again.exit_code == 2 and "--overwrite" in again.output


def test_contact_details_reach_no_part_of_the_page(ticket_model):
    frame = tickets().assign(id=lambda f: f["id"] + "@example.org", label="Tel. 020 7946 0958")
    page = st.report(ticket_model, frame, by="label").html
    assert "example.org" not in page and "7946 0" not in page
    assert "([email], [phone])" in page


def test_without_documents_there_is_no_trace_of_one(ticket_model, made):
    frame = tickets()
    frame.loc[5, "label"] = frame["id"][5]
    page = st.report(ticket_model, frame, by="label", documents=False).html
    for trace in ("ticket", "Heading", "[email]"):
        assert trace in made.html and trace not in page


def test_tokens_and_count_vectors(ticket_model):
    sentences = pd.DataFrame({"text": [[["river", "water"], ["fish"]], None]})
    river = topic_of(ticket_model, "river")
    (found,) = st.report(ticket_model, sentences).data["topics"][river]["documents"]
    assert found["excerpt"] == "river water fish"
    counts = [3.0 * (word == "river") for word in ticket_model.vocabulary]
    vectors = pd.DataFrame({"features": [counts], "Subject": ["Wet"]})
    (found,) = st.report(ticket_model, vectors).data["topics"][river]["documents"]
    assert (found["title"], found["excerpt"]) == ("Wet", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "team"}, "no single column 'team'"),
        ({"by": "title", "documents": False}, "named after documents"),
        ({"out": "page.pdf"}, r"ends in \.html"),
        ({"senses": ["bank"]}, "--spaces"),
        ({"spaces": 3}, "Expected topic spaces"),
        ({"dataset": pd.DataFrame({"text": ["zebra"]})}, "has a word that the model knows"),
        ({"dataset": tickets()[:0], "by": "date"}, "not empty"),
    ],
)
def test_mistakes_are_explained(ticket_model, options, message):
    with pytest.raises(st.InputError, match=message):
        st.report(ticket_model, **{"dataset": tickets()} | options)


def test_senses_have_topic_ids_only_if_they_are_the_models(ticket_model, ticket_spaces):
    def senses(model):
        made = st.report(model, tickets(), spaces=ticket_spaces, senses="violin")
        return {entry["word"]: entry["senses"] for entry in made.data["senses"]}

    found = senses(ticket_model)
    assert len(found["violin"]) == 1
    homes = {topic_of(ticket_model, word) for word in ("river", "money")}
    assert {sense["topics"][0] for sense in found["bank"]} == homes
    other = replace(ticket_model, counts=ticket_model.counts[:, ::-1].copy())
    assert [sense["topics"] for sense in senses(other)["bank"]] == [[], []]
    with pytest.raises(st.InputError, match="Did you mean 'violin'"):
        st.report(ticket_model, tickets(), spaces=ticket_spaces, senses=["violn"])


def with_counts(model, counts, spellings):
    """`model` with other words and topics."""
    k, strings = counts.shape[1], pa.array(spellings, pa.large_string())
    return replace(
        model,
        encoder=replace(model.encoder, vocabulary=Vocabulary(strings, strings)),
        sets=WordSets.empty(2),
        counts=counts.astype(np.float32),
        alpha=np.ones(k),
        shared_use=np.eye(k),
    )


def test_relevance_follows_its_definition(ticket_model):
    counts = 1 + np.random.default_rng(0).gamma(0.5, 50, (300, 4))
    model = with_counts(ticket_model, counts, [f"w{n}" for n in range(300)])
    overall = counts.sum(axis=1) / counts.sum()
    for in_topic, found in zip(
        (counts / counts.sum(axis=0)).T, words.rankings(model, 9), strict=True
    ):
        for weight, ranked in zip(words.RELEVANCES, found, strict=True):
            relevance = weight * np.log(in_topic) + (1 - weight) * np.log(in_topic / overall)
            assert ranked.tolist() == np.argsort(-relevance)[:9].tolist()


def test_junk_is_incoherent_or_general_and_needs_evidence():
    own, broad = np.kron(np.eye(12), np.full((10, 1), 100)).T, np.full(120, 20)
    cases = [
        (own[0], -0.1, 50, 0.1, junk.INCOHERENT),
        (own[1], -0.1, 3, 0.1, ""),
        (broad, 0.05, 50, 0.8, junk.GENERAL),
        (broad, 0.3, 50, 0.8, ""),
        (broad, 0.05, 50, 0.2, ""),
        (own[2], 0.05, 50, 0.8, ""),
        *[(counts, 0.3, 50, 0.1, "") for counts in own[3:]],
    ]
    counts, npmi, documents, reach, expected = map(np.array, zip(*cases, strict=True))
    assert junk.reasons(counts.T, npmi, documents, reach) == expected.tolist()
    of_short_texts = np.array([-0.2, -0.2, -0.25, -0.6])
    found = junk.reasons(own[:4].T, of_short_texts, documents[-4:], reach[-4:])
    assert found == ["", "", "", junk.INCOHERENT]


@pytest.mark.parametrize("k", [1, 2, 3, 40])
@pytest.mark.parametrize("alike", [False, True])
def test_the_map_keeps_families_together_and_circles_apart(k, alike):
    random = np.random.default_rng(0)
    family = np.arange(k) % 4
    counts = random.gamma(0.2, 10, (200, 4))[:, family] + random.gamma(0.2, 3, (200, k))
    apart = layout.distances(np.ones((200, k)) if alike else counts)
    circles = layout.circles(apart, random.dirichlet(np.ones(k)))
    places, radii = circles[:, :2], circles[:, 2]
    between = np.linalg.norm(places - places[:, None], axis=2) + np.diag(np.full(k, np.inf))
    assert (between > radii + radii[:, None]).all()
    assert len(layout.families(circles)) == k
    if k > 4 and not alike:
        assert (family[between.argmin(axis=1)] == family).mean() > 0.9


@pytest.mark.parametrize("letter", ["<", "𠀀"])
def test_200_topics_with_the_longest_of_everything_stay_under_5_mb(
    ticket_model, letter, monkeypatch
):
    k, n_words, long = 200, 12_000, letter * 400
    counts = np.random.default_rng(0).gamma(0.02, 500, (n_words, k))
    model = with_counts(ticket_model, counts, [f"{n}{letter * 45}" for n in range(n_words)])
    model = replace(model, names={topic: f"{topic}{long}" for topic in range(k)})
    typical = pd.DataFrame({"topic": np.arange(5 * k) % k, "share": 0.5})
    grouping = Grouping("time", [long[:40]] * 60, len)
    sums = np.random.default_rng(1).dirichlet(np.ones(k), len(grouping))
    survey = Survey(
        0,
        np.ones(len(grouping), int),
        sums,
        np.ones(k, int),
        np.ones(k, int),
        np.zeros(k),
        typical.assign(id=long, title=long, text=long),
        grouping,
    )
    sense = {"topics": [1, 2, 3], "label": long[:60], "share": 0.5, "neighbours": [long[:40]] * 8}
    entries = [{"word": long[:40], "senses": [sense] * 6}] * 400
    monkeypatch.setattr("sparktopic.reporting.content.sense_entries", lambda *_: entries)
    data = content(model, survey, long, object(), [])
    page = page_html(data | {"title": "Long", "with_documents": True})
    assert 3_000_000 < len(page.encode()) < 5_000_000
    assert all(topic["documents"] for topic in data["topics"])
    assert data["index"] and data["senses"]


def test_a_corpus_of_mostly_unknown_words_gets_a_note(ticket_model, made):
    assert (made.data["note"], made.data["unknown_share"] < 0.5) == ("", True)
    known = ticket_model.vocabulary[0]
    foreign = pd.DataFrame({"text": [f"The {known} and the zebra.", "Quokka yak."]})
    with pytest.warns(st.InputWarning, match="does not know 75% of the words"):
        page = st.report(ticket_model, foreign)
    assert page.data["unknown_share"] == 0.75
    assert "<strong>The model does not know 75%" in page.html


def test_notebook_tables_list_topics_by_id_and_escape_names(ticket_model, ticket_spaces):
    table = notebook.topics_html(replace(ticket_model, names={1: HOSTILE}))
    assert "<img" not in table and "<script" not in table
    labels = [ticket_model.labels[0], HOSTILE, ticket_model.labels[2]]
    places = [html.unescape(table).index(f"<strong>{label}<") for label in labels]
    assert places == sorted(places)
    size = len(ticket_spaces.group()[0].words)
    assert f">{size} words<" in notebook.spaces_html(ticket_spaces)


def test_assets_load_from_a_zip(tmp_path):
    package = Path(st.__file__).parent
    with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
        for path in [package / "__init__.py", *(package / "reporting").rglob("*.*")]:
            if path.suffix != ".pyc":
                archive.write(path, path.relative_to(package.parent))
    code = (
        "import sys; sys.path.insert(0, 'code.zip'); from sparktopic.reporting import rendering; "
        "assert 'code.zip' in rendering.__file__ and '<nav' in rendering.asset('page.html')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
