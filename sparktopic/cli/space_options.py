"""The options that train spaces, and those that open them. None is the library's default."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sparktopic
from sparktopic.cli.options import start_spark_for
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces

_option = partial(typer.Option, show_default=False)
_spaces = partial(typer.Option, rich_help_panel="Spaces", show_default=False)
_global = partial(typer.Option, rich_help_panel="The global space", show_default=False)
_topic = partial(typer.Option, rich_help_panel="Each topic's space", show_default=False)

_ARCHITECTURE = "skipgram or cbow."
_WINDOW = "Most words on each side that count as context."
_NEGATIVES = "Negative samples."
_EPOCHS = "Passes over the text."
_RATE = "The first learning rate."
_SUBSAMPLE = "Thin out words more frequent than this; 0 for none."

SpacesPath = Annotated[str, typer.Argument(metavar="SPACES", help="A folder that `embed` wrote.")]
TopicCount = Annotated[
    int | None, _option("--topics", help="Which topic model to use, if the spaces have several.")
]

# The Params whose names are not their options' in camel case.
_PARAMS = {"dimensions": "vectorSize", "vectors": "initialVectors"}


@dataclass(frozen=True)
class SpaceOptions:
    topics: Annotated[
        str | None, _spaces(metavar="K,...", help="One or more numbers of topics. Default: 20.")
    ] = None
    model: Annotated[
        str | None, _spaces(help="A folder that `fit` wrote, whose topics to use instead.")
    ] = None
    dimensions: Annotated[int | None, _spaces(help="The size of a vector. Default: 192.")] = None
    min_count: Annotated[
        int | None, _spaces(help="Fewest uses that put a word in a space. Default: 5.")
    ] = None
    max_words: Annotated[
        int | None, _spaces(help="Most words with a vector. Default: 300,000.")
    ] = None
    combine_vectors: Annotated[
        bool | None, _spaces(help="Draw on output vectors and word forms. Default: yes.")
    ] = None

    vectors: Annotated[
        str | None, _global(metavar="FILE", help="Your own word2vec, fastText or GloVe vectors.")
    ] = None
    global_words: Annotated[
        int | None, _global(help="Most words to train on; 0 for all. Default: 200 million.")
    ] = None
    global_architecture: Annotated[str | None, _global(help=_ARCHITECTURE)] = None
    global_window: Annotated[int | None, _global(help=_WINDOW)] = None
    global_negatives: Annotated[int | None, _global(help=_NEGATIVES)] = None
    global_epochs: Annotated[int | None, _global(help=_EPOCHS)] = None
    global_rate: Annotated[float | None, _global(help=_RATE)] = None
    global_subsample: Annotated[float | None, _global(help=_SUBSAMPLE)] = None

    adapt: Annotated[
        bool | None, _topic(help="Start from the global model, not from scratch. Default: yes.")
    ] = None
    threshold: Annotated[
        float | None, _topic(help="The posterior that sends a sentence to a topic. Default: 0.25.")
    ] = None
    topic_words: Annotated[
        int | None, _topic(help="Most words to train on; 0 for all. Default: 20 million.")
    ] = None
    topic_architecture: Annotated[str | None, _topic(help=_ARCHITECTURE)] = None
    topic_window: Annotated[int | None, _topic(help=_WINDOW)] = None
    topic_negatives: Annotated[int | None, _topic(help=_NEGATIVES)] = None
    topic_epochs: Annotated[int | None, _topic(help=_EPOCHS)] = None
    topic_rate: Annotated[float | None, _topic(help=_RATE)] = None
    topic_subsample: Annotated[float | None, _topic(help=_SUBSAMPLE)] = None

    def params(self, has_settings: bool) -> dict[str, Any]:
        """The estimator's Params. `--model` wins over a number of topics in a settings file."""
        values = dict(vars(self))
        del values["topics"], values["model"]
        counts = None if self.model and has_settings else self._topic_counts()
        return {"k": counts} | {_param(name): value for name, value in values.items()}

    def _topic_counts(self) -> list[int] | None:
        try:
            return None if self.topics is None else list(map(int, self.topics.split(",")))
        except ValueError:
            raise InputError(
                f"--topics is {self.topics!r}. Give whole numbers with commas between, as in 10,20."
            ) from None


def _param(option: str) -> str:
    first, *others = option.split("_")
    return _PARAMS.get(option, first + "".join(map(str.title, others)))


@dataclass(frozen=True)
class MetricOptions:
    metric: Annotated[
        str,
        typer.Option(help="blend, global, avgsim, maxsim, avgsimc, maxsimc, lr, fuse, fuse-NAME."),
    ] = "blend"
    rated: Annotated[
        Path | None, _option(metavar="FILE", help="Rated pairs, for lr to learn its weights from.")
    ] = None
    topics: TopicCount = None

    def prepare(self, path: str) -> "FittedSpaces":
        spaces = load(path).only(self.topics)
        return spaces.with_ratings(sparktopic.read_pairs(self.rated)) if self.rated else spaces


def load(path: str) -> "FittedSpaces":
    """Saved spaces. Spark starts only for a path that is not on the local disk."""
    from sparktopic.embeddings.spaces import FittedSpaces

    start_spark_for(path)
    return FittedSpaces.load(path)
