"""The `demo` command: the other commands in turn, on text that gensim ships."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from sparktopic.cli import quality, spaces, topics, valence, word_sets
from sparktopic.cli.display import Result
from sparktopic.cli.model_options import ModelOptions
from sparktopic.cli.options import CorpusOptions, MiningOptions, SparkOptions, TextOptions
from sparktopic.cli.space_options import SpaceOptions

_NEWS = "lee_background.cor"
_WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_SENTENCES = [
    "The rescue was a wonderful success.",
    "The mission was not a success.",
    "Floods destroyed the harvest, but nobody was hurt.",
]


def demo(
    cluster: SparkOptions,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for results; a new run replaces them.")
    ] = Path("sparktopic-demo"),
) -> Result:
    """Run the whole pipeline on 300 news stories and 106 Wikipedia articles."""
    news, wikipedia = _shipped(_NEWS), _shipped(_WIKIPEDIA)
    text, mining = TextOptions(), MiningOptions()
    model, wiki_model = str(out / "news-model"), str(out / "wikipedia-model")
    wiki_spaces = str(out / "wikipedia-spaces")

    def fit(source: CorpusOptions, path: str, k: int) -> Result:
        return topics.fit(source, path, ModelOptions(topics=str(k)), text, mining, cluster, True)

    steps = {
        "mine": (
            "Word sets of 300 Australian news stories",
            word_sets.mine(news, str(out / "news-sets.csv"), mining, text, cluster, overwrite=True),
        ),
        "fit": ("Their topics", fit(news, model, 10)),
        "transform": (
            "Each story's topics",
            topics.transform(model, news, str(out / "news-topics.csv"), cluster, overwrite=True),
        ),
        "evaluate": ("The model's scores on those stories", quality.evaluate(model, news, cluster)),
        "fit_wikipedia": (
            "Topics of a Wikipedia dump",
            fit(wikipedia, wiki_model, 12),
        ),
        "embed": (
            "A word2vec space for each of those topics",
            spaces.embed(
                wikipedia, wiki_spaces, SpaceOptions(model=wiki_model), text, cluster, True
            ),
        ),
        "neighbours": ("The senses of Apollo", spaces.neighbours(wiki_spaces, "apollo", top=8)),
        "valence": (
            "How pleasant are these sentences?",
            valence.valence(
                valence.ValenceOptions(wiki_spaces),
                valence.OptionalCorpus(),
                cluster,
                text=_SENTENCES,
            ),
        ),
    }
    parts: list[Any] = []
    for title, result in steps.values():
        parts += ["", f"== {title}", *result.parts]
    parts += ["", "Next, with your own text: sparktopic fit CORPUS --out MODEL"]
    return Result({"out": str(out)} | {name: step[1].data for name, step in steps.items()}, parts)


def _shipped(name: str) -> CorpusOptions:
    gensim = find_spec("gensim")
    assert gensim and gensim.origin
    return CorpusOptions(str(Path(gensim.origin).parent / "test" / "test_data" / name))
