"""The table of Wu, Lee and Wang for any corpus."""

from collections.abc import Iterable
from typing import Any

from sparktopic.errors import InputError
from sparktopic.frames import Frame
from sparktopic.language.estimator import LanguageModel
from sparktopic.language.settings import PAPER_TABLE


def evaluate_language(
    dataset: Frame,
    test: Frame | None = None,
    *,
    models: Iterable[str] = PAPER_TABLE,
    sizes: Iterable[int] = (),
    **params: Any,
) -> dict[str, Any]:
    """Fit `models` and score them on the same words: those of `test`, or of a tenth of `dataset`.

    `params` are those of `LanguageModel`. The result has each model's `perplexity` and its `ratio`
    to the bigram's, the `unknown_share` of the test words, and the sizes of the data. With `sizes`,
    `by_size` has the perplexities of SATM and HTM at each largest set size.
    """
    if "model" in params:
        raise InputError("An evaluation compares several models. List them as models=[...].")
    names = [models] if isinstance(models, str) else list(models)
    return LanguageModel(**params).compare(dataset, test, names, list(sizes))
