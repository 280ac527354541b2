"""The choices that define how spaces are trained."""

import math
from dataclasses import dataclass, replace

from sparktopic.errors import InputError

ARCHITECTURES = ("skipgram", "cbow")
MOST_DIMENSIONS = 1024


@dataclass(frozen=True)
class Schedule:
    """How one space is trained. The Params that set it are `prefix` + Window, and so on."""

    architecture: str
    window: int
    negatives: int
    epochs: int
    rate: float
    subsample: float


GLOBAL = Schedule("skipgram", window=10, negatives=5, epochs=0, rate=0.15, subsample=1e-5)
ADAPTED = Schedule("cbow", window=10, negatives=3, epochs=1, rate=0.1, subsample=3e-5)
FROM_SCRATCH = Schedule("cbow", window=5, negatives=5, epochs=5, rate=0.05, subsample=1e-3)

# By default the global model reads about this many words. More epochs overfit a small corpus.
_WORDS_READ = 350_000_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 15


@dataclass(frozen=True)
class SpaceSettings:
    """
    adapt : start each topic from the global model, rather than from random vectors
    threshold : a sentence goes to every topic whose posterior is above this
    combine : finish vectors as `finishing` describes, rather than keep the input vectors
    global_words, topic_words : the most words to train one space on, or 0 for no limit
    """

    dimensions: int = 192
    min_count: int = 5
    max_words: int = 300_000
    adapt: bool = True
    threshold: float = 0.25
    combine: bool = True
    global_words: int = 200_000_000
    topic_words: int = 20_000_000
    overall: Schedule = GLOBAL
    topic: Schedule = ADAPTED
    seed: int = 0

    def __post_init__(self) -> None:
        _require(1 <= self.dimensions <= MOST_DIMENSIONS, "vectorSize", "dimensions", "1 to 1024")
        _require(self.min_count >= 1, "minCount", "min-count", "1 or more")
        _require(self.max_words >= 2, "maxWords", "max-words", "2 or more")
        _require(0 <= self.threshold < 1, "threshold", "threshold", "a probability below 1")
        for param, option, words in (
            ("globalWords", "global-words", self.global_words),
            ("topicWords", "topic-words", self.topic_words),
        ):
            _require(words == 0 or words >= 10_000, param, option, "10,000 or more, or 0 for all")
        _check(self.overall, "global", fewest_epochs=0)
        _check(self.topic, "topic", fewest_epochs=1)

    def global_schedule(self, n_tokens: int) -> Schedule:
        """`overall`, with a number of epochs that suits `n_tokens` in place of 0."""
        epochs = min(max(round(_WORDS_READ / n_tokens), _FEWEST_EPOCHS), _MOST_EPOCHS)
        return replace(self.overall, epochs=self.overall.epochs or epochs)


def _check(schedule: Schedule, prefix: str, fewest_epochs: int) -> None:
    for name, holds, allowed in (
        ("architecture", schedule.architecture in ARCHITECTURES, "skipgram or cbow"),
        ("window", 1 <= schedule.window <= 100, "1 to 100"),
        ("negatives", 1 <= schedule.negatives <= 100, "1 to 100"),
        ("epochs", schedule.epochs >= fewest_epochs, "1 or more"),
        ("rate", 0 < schedule.rate <= 0.25, "a number above 0, up to 0.25"),
        ("subsample", 0 <= schedule.subsample < math.inf, "a share such as 0.0001, or 0 for none"),
    ):
        _require(holds, prefix + name.title(), f"{prefix}-{name}", allowed)


def _require(holds: bool, param: str, option: str, allowed: str) -> None:
    if not holds:
        raise InputError(
            f"{param} (--{option}) has a value that word2vec cannot train with. Give {allowed}."
        )
