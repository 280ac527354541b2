"""The command `evaluate topics`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from sparktopic.cli.display import Result, table
from sparktopic.cli.options import CorpusOptions, SparkOptions
from sparktopic.cli.topics import load_for_text
from sparktopic.errors import InputError

_score = partial(typer.Option, rich_help_panel="Coherence", show_default=False)
_MEANINGS = {
    "perplexity": "of half of each document; lower is better",
    "npmi": "of top words in documents, -1 to 1; higher is better, as in all below",
    "c_npmi": "in windows of 10 words, -1 to 1",
    "u_mass": "in documents, up to 0",
    "c_v": "in windows of 110 words, up to 1",
    "diversity": "share of distinct words among the top 25",
}
_COHERENCES = ("npmi", "c_npmi", "u_mass", "c_v")
_WORDS_SHOWN = 5


@dataclass(frozen=True)
class CoherenceOptions:
    top: Annotated[int, _score(min=2, help="How many words of a topic to score. Default: 10.")] = 10
    exact_windows: Annotated[
        bool, _score("--exact-windows", help="Count windows exactly, and not as gensim does.")
    ] = False
    language: Annotated[
        str | None, _score(help="Of a file of words: for stop words and stems. Default: english.")
    ] = None
    stem: Annotated[
        bool | None, _score(help="Match a file's words by their stems. Default: yes.")
    ] = None


def evaluate(
    path: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A folder that `fit` wrote, or a file with each topic's words."
        ),
    ],
    source: CorpusOptions,
    cluster: SparkOptions,
    options: CoherenceOptions = CoherenceOptions(),
) -> Result:
    """Score a model, or any lists of words, on a corpus: perplexity, coherence and diversity."""
    text = {name: getattr(options, name) for name in ("language", "stem")}
    text = {name: value for name, value in text.items() if value is not None}
    common: dict[str, Any] = {"top": options.top, "exactWindows": options.exact_windows}
    if Path(path).is_file():
        from sparktopic.readers.topic_lists import read_topic_lists
        from sparktopic.topics import scoring

        words = scoring.checked_lists(read_topic_lists(path), options.top)
        documents = source.load(cluster)
        scores = scoring.coherence(
            words, documents, partitions=cluster.partitions, **common, **text
        )
        return _result(scores, words)
    if text and cluster.settings is None:
        raise InputError(
            "--language and --stem are for a file of words: a model reads text as it did when it "
            "was fitted. Leave them out."
        )
    documents = source.load(cluster, model=path)
    model = load_for_text(path)
    scores = model.evaluate(documents, cluster.seed, cluster.partitions, **common)
    return _result(scores, model.topics(_WORDS_SHOWN)["words"].tolist())


def _result(scores: dict[str, Any], words: list[list[str]]) -> Result:
    names = [name for name in _COHERENCES if scores[name] is not None]
    by_topic = [
        (
            topic,
            *(f"{scores[f'{name}_by_topic'][topic]:.3f}" for name in names),
            " ".join(best[:_WORDS_SHOWN]),
        )
        for topic, best in enumerate(words)
    ]
    means = [
        (name, f"{scores[name]:,.{1 if name == 'perplexity' else 3}f}", meaning)
        for name, meaning in _MEANINGS.items()
        if scores.get(name) is not None
    ]
    absent = scores["absent"]
    listed = ", ".join(absent[:_WORDS_SHOWN]) + (", ..." if len(absent) > _WORDS_SHOWN else "")
    lacking = "top words that the corpus lacks" + (f": {listed}" if absent else "")
    means.append(("absent words", f"{len(absent):,}", lacking))
    parts = [table(["topic", *names, "words"], by_topic), table(["measure", "value", ""], means)]
    return Result(scores, parts)
