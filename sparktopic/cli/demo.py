"""The `demo` command: the other commands in turn, on text that gensim ships."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from sparktopic.cli import language, quality, report, search, spaces, topics, valence, word_sets
from sparktopic.cli.display import Result
from sparktopic.cli.model_options import ModelOptions
from sparktopic.cli.options import (
    CorpusOptions,
    MiningOptions,
    OptionalCorpus,
    SparkOptions,
    TextOptions,
)
from sparktopic.cli.space_options import SpaceOptions

NEWS = "lee_background.cor"
_WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_SENTENCES = [
    "The rescue was a wonderful success.",
    "The mission was not a success.",
    "Floods destroyed the harvest, but nobody was hurt.",
]
_HISTORY, _QUERY = "The Palestinian leader", "bushfires near Sydney"
# What is printed, in this order.
_TITLES = {
    "mine": "Word sets of 300 Australian news stories",
    "fit": "Their topics",
    "transform": "Each story's topics",
    "evaluate": "The model's scores on those stories",
    "language": "A language model of them",
    "next": f"What follows {_HISTORY!r}?",
    "index": "A search index of them",
    "search": f"Stories about {_QUERY!r}",
    "fit_wikipedia": "Topics of a Wikipedia dump",
    "embed": "A word2vec space for each of those topics",
    "neighbours": "The senses of Apollo",
    "valence": "How pleasant are these sentences?",
    "report": "A page about the Wikipedia topics",
}


def demo(
    cluster: SparkOptions,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for results; a new run replaces them.")
    ] = Path("sparktopic-demo"),
) -> Result:
    """Run the whole pipeline on 300 news stories and 106 Wikipedia articles."""
    news, model, page = shipped(NEWS), str(out / "news-model"), (out / "report.html").absolute()
    steps = _on_news(news, model, out, cluster) | _on_wikipedia(out, str(page), cluster)

    parts: list[Any] = []
    for name, title in _TITLES.items():
        parts += ["", f"== {title}", *steps[name].parts]
    parts += ["", "Next, with your own text: sparktopic fit CORPUS --out MODEL", f"Report: {page}"]
    return Result({"out": str(out)} | {name: steps[name].data for name in _TITLES}, parts)


def _on_news(
    news: CorpusOptions, model: str, out: Path, cluster: SparkOptions
) -> dict[str, Result]:
    predictor, index, mining = str(out / "news-language"), str(out / "news-index"), MiningOptions()
    options = language.LanguageOptions(topics=10), language.LanguageTextOptions()
    sets, mixtures = str(out / "news-sets.csv"), str(out / "news-topics.csv")
    return {
        "mine": word_sets.mine(news, sets, mining, TextOptions(), cluster, overwrite=True),
        "fit": _fit(news, model, 10, cluster),
        "transform": topics.transform(model, news, mixtures, cluster, overwrite=True),
        "evaluate": quality.evaluate(model, news, cluster),
        "language": language.fit(news, predictor, *options, mining, cluster, overwrite=True),
        "next": language.next_words(predictor, _HISTORY, top=5),
        "index": search.index(
            news, index, TextOptions(), mining, cluster, topics=10, overwrite=True
        ),
        "search": search.search(index, search.BatchOptions(), cluster, _QUERY, top=5),
    }


def _on_wikipedia(out: Path, page: str, cluster: SparkOptions) -> dict[str, Result]:
    articles = shipped(_WIKIPEDIA)
    model, vectors = str(out / "wikipedia-model"), str(out / "wikipedia-spaces")
    options, title = SpaceOptions(model=model), "Topics of 106 Wikipedia articles"
    return {
        "fit_wikipedia": _fit(articles, model, 12, cluster),
        "embed": spaces.embed(articles, vectors, options, TextOptions(), cluster, overwrite=True),
        "neighbours": spaces.neighbours(vectors, "apollo", top=8),
        "valence": valence.valence(
            valence.ValenceOptions(vectors), OptionalCorpus(), cluster, text=_SENTENCES
        ),
        "report": report.report(
            model,
            articles,
            page,
            cluster,
            spaces=vectors,
            senses=["apollo"],
            title=title,
            overwrite=True,
        ),
    }


def _fit(source: CorpusOptions, out: str, k: int, cluster: SparkOptions) -> Result:
    options = ModelOptions(topics=str(k))
    return topics.fit(source, out, options, TextOptions(), MiningOptions(), cluster, overwrite=True)


def shipped(name: str) -> CorpusOptions:
    gensim = find_spec("gensim")
    assert gensim and gensim.origin
    return CorpusOptions(str(Path(gensim.origin).parent / "test" / "test_data" / name))
