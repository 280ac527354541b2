"""Sentence valence against people's ratings, and its speed on one core, beside VADER.

    python -m pip download --no-deps --no-binary :all: vaderSentiment==3.3.2
    python benchmarks/valence.py --data DIR --spaces OUT --sentences vaderSentiment-3.3.2.tar.gz

DIR holds, at any depth, SemEval-2007 Task 14's affectivetext_test.xml and its valence.gold
(Strapparava and Mihalcea 2007). OUT is where spaces.py left `k20` and, for the table by number of
topics, `counts`. VADER's source distribution holds 23,703 sentences, each rated by 20 or more
people (Hutto and Gilbert 2014). Those with an odd id, or from an article or review with one, were
used to choose the defaults; only the others are scored here.

For speed, each tool starts from a Python list of sentences and gives a score for each. Ours
includes tokenising and inferring topics, and not the one-off fit, which is timed apart.
"""

import tarfile
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from reports import Report, command_line
from threadpoolctl import threadpool_limits
from timing import timed
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.embeddings.valence.evaluation import correlations
from sparktopic.embeddings.valence.scorer import ValenceScorer
from sparktopic.readers.ratings import read_rated_sentences

ARCHIVE = "additional_resources/hutto_ICWSM_2014.tar.gz"
GENRES = {
    "editorials": "nytEditorialSnippets",
    "product_reviews": "amazonReviewSnippets",
    "film_reviews": "movieReviewSnippets",
    "tweets": "tweets",
}
TIMED_SENTENCES = 100_000
#: Spark's default number of rows in an Arrow batch.
BATCH = 10_000
RESAMPLES = 1000


def vader(analyser: SentimentIntensityAnalyzer, texts: list[str]) -> np.ndarray:
    return np.array([analyser.polarity_scores(text)["compound"] for text in texts])


def spearman(scores: np.ndarray, gold: Any) -> float:
    return round(correlations(scores, np.asarray(gold))["spearman"] or 0.0, 3)


def by_fusion(scorer: ValenceScorer, rated: pd.DataFrame) -> dict[str, float]:
    scores = scorer.score_by_fusion(rated["text"])
    return {fusion: spearman(each, rated["score"]) for fusion, each in scores.items()}


def lead(ours: np.ndarray, theirs: np.ndarray, gold: np.ndarray) -> list[float]:
    """A 95% bootstrap interval for our Spearman less theirs."""
    draws = np.random.default_rng(0).integers(len(gold), size=(RESAMPLES, len(gold)))
    gaps = [spearman(ours[at], gold[at]) - spearman(theirs[at], gold[at]) for at in draws]
    return np.percentile(gaps, [2.5, 97.5]).round(3).tolist()


def report_halves(distribution: Path) -> dict[str, pd.DataFrame]:
    halves = {}
    with tarfile.open(distribution) as outer, tempfile.TemporaryDirectory() as folder:
        member = next(name for name in outer.getnames() if name.endswith(ARCHIVE))
        with tarfile.open(fileobj=outer.extractfile(member)) as inner:
            for genre, name in GENRES.items():
                path = Path(folder, name)
                file = inner.extractfile(f"hutto_ICWSM_2014/{name}_GroundTruth.txt")
                path.write_bytes(file.read())
                rated = read_rated_sentences(path)
                halves[genre] = rated[rated["id"].str.split("_").str[0].astype(int) % 2 == 0]
    return halves


def headlines(
    scorer: ValenceScorer, rated: pd.DataFrame, peer: Callable[..., Any]
) -> dict[str, Any]:
    """The default's lead over VADER."""
    texts = rated["text"].tolist()
    found = lead(scorer.score(texts), peer(texts), rated["score"].to_numpy())
    print(f"On the headlines, the default leads VADER by {found[0]} to {found[1]}.")
    return {"lead_over_vader": found}


def by_topics(spaces: FittedSpaces, rated: pd.DataFrame) -> dict[str, Any]:
    """Spearman on the headlines by method, number of topics and fusion."""
    results: dict[str, Any] = {}
    for method in ("default", "paper"):
        rows = results[method] = {}
        for group in spaces.groups:
            scorer = ValenceScorer.fit(
                spaces, k=group.k, paper=method == "paper", only_for=rated["text"].tolist()
            )
            rows.setdefault("no_topics", by_fusion(scorer.using(adapt=False), rated))
            rows[f"{group.k}_topics"] = by_fusion(scorer, rated)
        print(f"\nSemEval-2007 test, {method}\n{pd.DataFrame(rows).T}", flush=True)
    return results


def sentences(
    scorer: ValenceScorer, halves: dict[str, pd.DataFrame], peer: Callable[..., Any]
) -> dict[str, Any]:
    """Spearman by genre: VADER, each fusion, and the default with one part turned off."""
    results = {}
    for genre, rated in halves.items():
        texts, gold = rated["text"].tolist(), rated["score"]
        results[genre] = {"sentences": len(rated), "vader": spearman(peer(texts), gold)}
        results[genre] |= by_fusion(scorer, rated)
        for part in ("adapt", "negation", "emphasis"):
            results[genre][f"no_{part}"] = spearman(
                scorer.using(**{part: False}).score(texts), gold
            )
    print(f"\n{pd.DataFrame(results).T.to_string()}\n", flush=True)
    return results


def speed(
    scorer: ValenceScorer, texts: list[str], peer: Callable[..., Any], repeats: int
) -> dict[str, Any]:
    """Words per second.

    We look at each distinct word once in a call, so repeating the texts flatters one large call a
    little. A batch holds no repeat, and keeps nothing for the next.
    """
    many = texts * -(-TIMED_SENTENCES // len(texts))

    def in_batches(given: list[str]) -> list[np.ndarray]:
        return [scorer.score(given[at : at + BATCH]) for at in range(0, len(given), BATCH)]

    results: dict[str, Any] = {}
    for name, tool, given in (
        ("vader", peer, texts),
        ("sparktopic", scorer.score, many),
        ("sparktopic_in_batches", in_batches, many),
    ):
        tool(given[:100])
        _, times = timed(partial(tool, given), repeats)
        rate = sum(len(text.split()) for text in given) / times["seconds"]
        results[name] = times | {"sentences": len(given), "words_per_second": round(rate)}
        ratio = results[name]["times_vader"] = round(rate / results["vader"]["words_per_second"], 1)
        print(f"{name:<24}{rate:12,.0f} words/s {ratio:5.1f}×", flush=True)
    return results


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument(
        "--spaces", type=Path, required=True, help="the folder that spaces.py filled"
    )
    parser.add_argument("--sentences", type=Path, required=True, help="VADER's source distribution")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs; the median counts")
    arguments = parser.parse_args()
    test = next(arguments.data.rglob("affectivetext_test.xml"), None)
    if test is None:
        parser.error(f"{arguments.data} holds no affectivetext_test.xml")
    rated = read_rated_sentences(test, test.with_suffix(".valence.gold"))
    spaces = FittedSpaces.load(arguments.spaces / "k20")
    peer = partial(vader, SentimentIntensityAnalyzer())
    report = Report(arguments.out, "valence", ["vaderSentiment"])
    halves = report_halves(arguments.sentences)
    scorer = ValenceScorer.fit(spaces)
    found = sentences(scorer, {"headlines": rated} | halves, peer)
    report.save("sentences", found | headlines(scorer, rated, peer))
    if (counts := arguments.spaces / "counts").exists():
        report.save("by_topics", by_topics(FittedSpaces.load(counts), rated))

    pa.set_cpu_count(1)
    with threadpool_limits(1):
        _, fit = timed(partial(ValenceScorer.fit, spaces), arguments.repeats)
        rates = speed(scorer, pd.concat(halves.values())["text"].tolist(), peer, arguments.repeats)
    report.save("speed", rates | {"fit": fit})
    print(f"The fit takes {fit['seconds']:.1f} s.")


if __name__ == "__main__":
    main()
