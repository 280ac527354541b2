"""The measures against a plain implementation, and ids that do not match."""

import math

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from scipy import stats

import sparktopic as st


def table(rows, value):
    return pd.DataFrame(rows, columns=["query", "id", value])


def random_run(seed):
    """With ties, an unjudged query 12, and no hit for query 0."""
    rng = np.random.default_rng(seed)
    rows = [(str(q), f"d{d}", float(rng.integers(6))) for q in range(1, 13) for d in range(30)]
    return table(rows, "score").sample(frac=0.7, random_state=seed)


@pytest.fixture(scope="module")
def judged():
    rng = np.random.default_rng(0)
    rows = [
        (str(query), f"d{document}", rng.integers(4) * (query != 5))
        for query in range(12)
        for document in rng.choice(35, 8, replace=False)
    ]
    return table(rows, "grade")


def plain_measures(hits, grades):
    ranked = [grades.get(name, 0) for _, name in sorted(hits, reverse=True)]
    ranks = [rank for rank, grade in enumerate(ranked, 1) if grade]
    relevant = sum(grade > 0 for grade in grades.values())
    if not ranks:
        return [0] * 6

    def gain(listed):
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(listed[:10]))

    precisions = [found / rank for found, rank in enumerate(ranks, 1)]
    return [
        sum(precisions) / relevant,
        gain(ranked) / gain(sorted(grades.values(), reverse=True)),
        sum(rank <= 10 for rank in ranks) / 10,
        1 / ranks[0],
        len(ranks) / relevant,
        max(precisions),
    ]


def plain_scores(hits, judged):
    return np.array(
        [
            plain_measures(
                hits[hits["query"] == query][["score", "id"]].to_numpy().tolist(),
                dict(zip(own["id"], own["grade"], strict=True)),
            )
            for query, own in judged.groupby("query")
        ]
    )


def test_measures_and_the_test_match_plain_ones(judged):
    runs = [random_run(1), random_run(2), random_run(1)]
    with pytest.warns(UserWarning, match="lacks 1 of the 12"):
        scores = st.evaluate_retrieval(runs, judged)
    plain = [plain_scores(hits, judged) for hits in runs]
    means = np.mean(plain, axis=1)
    measures = ["map", "ndcg@10", "p@10", "mrr", "recall@1000"]
    np.testing.assert_allclose(scores.runs[measures], means[:, :5])
    np.testing.assert_allclose(scores.curves.loc[0.0], means[:, 5])
    gaps = plain[1][:, 0] - plain[0][:, 0]
    t = abs(gaps.mean()) / gaps.std(ddof=1) * len(gaps) ** 0.5
    np.testing.assert_allclose(scores.runs["p_value"], [np.nan, 2 * stats.t.sf(t, 11), 1])


@pytest.fixture
def cranfield(tmp_path):
    """Perfect hits for queries that the judgements number by position; most ids match anyway."""
    ids = [number for number in range(1, 31) if number % 3]
    lines = [f"{id:03} Q0 {position} 1 2.5 t\n" for position, id in enumerate(ids, 1)]
    (tmp_path / "run").write_text("".join(lines))
    (tmp_path / "qrels").write_text("".join(f"{n} {n} 1\n" for n in range(1, 21)))
    return "evaluate", "retrieval", tmp_path / "run", "--qrels", tmp_path / "qrels"


def test_numbering_by_position_is_noticed_and_can_be_fixed(cranfield, tmp_path):
    refused = run(*cranfield)
    assert refused.exit_code == 2 and "--by-position" in refused.stderr
    fixed = data_of(*cranfield, "--by-position", "--plot", tmp_path / "curves.svg", "--per-query")
    assert fixed["runs"][0]["map"] == 1 and len(fixed["per_query"]) == 20
    assert "<svg" in (tmp_path / "curves.svg").read_text()
    forced = run(*cranfield, "--allow-missing").stdout
    assert "0.1000" in forced and "lacks 6 of the 20" in forced


def test_positions_are_not_guessed_when_a_query_is_absent(cranfield):
    cranfield[2].write_text(cranfield[2].read_text().split("\n", 1)[1])
    assert "search --by-position" in run(*cranfield, "--by-position").stderr


def test_leading_zeros_do_not_matter_unless_they_tell_ids_apart():
    hits = table([("1.0", "756", 2.0), ("1.0", "7", 1.0)], "score")
    padded = table([("01", "0756", 1), ("01", "007", 1)], "grade")
    assert st.evaluate_retrieval(hits, padded).runs["map"][0] == 1
    both = table([("1", "756", 1), ("1", "007", 1), ("1", "7", 0)], "grade")
    assert st.evaluate_retrieval(hits, both).runs["map"][0] == 0.5


def test_other_document_ids_are_refused(judged):
    hits = random_run(1).assign(id=lambda rows: "file:" + rows["id"])
    with pytest.raises(st.InputError, match="--id-column"):
        st.evaluate_retrieval(hits, judged)
