"""The options that define a topic model, for `fit` and `sweep`."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from sparktopic.cli.options import MiningOptions, SparkOptions, TextOptions
from sparktopic.errors import InputError

_model = partial(typer.Option, rich_help_panel="Topic model", show_default=False)


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[str, _model(help="htm, satm, plsa or lda. Default: htm.")] = "htm"
    topics: Annotated[
        str | None,
        _model(help="How many: a number, several to choose from, or auto. For fit: 32 by default."),
    ] = None
    seed_words: Annotated[
        Path | None,
        _model(metavar="FILE", help="Lines such as `Oil: crude barrel`, which steer topics."),
    ] = None
    max_iter: Annotated[
        int | None, _model(help="Most passes over all documents. Default: 100.")
    ] = None
    tol: Annotated[
        float | None, _model(help="Stop when a pass changes perplexity less. Default: by size.")
    ] = None
    optimizer: Annotated[
        str | None, _model(help="online, or em for textbook EM. Default: online.")
    ] = None
    alpha: Annotated[
        float | None, _model(help="The prior on a document's topics; 0 for none. Default: 0.1.")
    ] = None
    learn_alpha: Annotated[
        bool | None, _model(help="Learn an alpha for each topic. Default: yes.")
    ] = None
    beta: Annotated[
        float | None, _model(help="The prior on a topic's words; 0 for none. Default: 0.01.")
    ] = None
    word_weight: Annotated[
        float | None, _model(help="HTM's weight on words, against sets. Default: 0.65.")
    ] = None

    def estimator(self, text: TextOptions, mining: MiningOptions, cluster: SparkOptions) -> Any:
        """The estimator. A settings file may hold options for other models, which are skipped."""
        from sparktopic.readers.seed_words import read_seed_words
        from sparktopic.topics.estimators import estimator_named

        estimator = estimator_named(self.model)
        params = text.params(cluster) | mining.params()
        params |= {
            "seed": cluster.seed,
            "k": _topic_counts(self.topics),
            "seedWords": self.seed_words and read_seed_words(self.seed_words),
            "maxIter": self.max_iter,
            "tol": self.tol,
            "optimizer": self.optimizer,
            "docConcentration": self.alpha,
            "optimizeDocConcentration": self.learn_alpha,
            "topicConcentration": self.beta,
            "wordWeight": self.word_weight,
        }
        for name, value in params.items():
            if estimator.hasParam(name):
                estimator.setParams(**{name: value})
            elif value is not None and cluster.settings is None:
                raise InputError(
                    f"--model {self.model} has no setting {name}, so that option would do nothing. "
                    "Leave it out, or choose --model htm."
                )
        estimator.check()
        return estimator


def _topic_counts(text: str | None) -> int | list[int] | str | None:
    if text is None or text.strip().lower() == "auto":
        return text and "auto"
    try:
        counts = [int(part) for part in re.split(r"[,;\s]+", text.strip(",; "))]
    except ValueError:
        raise InputError(
            f"--topics is {text!r}. Give a whole number, several such as 5,10,20, or auto."
        ) from None
    return counts if len(counts) > 1 else counts[0]
