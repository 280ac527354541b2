"""The perplexities of several language models on the same test words."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.language.mixture import Mixture
from sparktopic.language.predictor import scoring_encoder
from sparktopic.language.settings import LanguageSettings
from sparktopic.language.training import Trainer
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block
from sparktopic.text.corpus import Corpus
from sparktopic.text.tokeniser import Tokenised

BY_SIZE = ("satm", "htm")


def compare(
    corpus: Corpus,
    test: Partitions[Tokenised],
    models: Sequence[str],
    sizes: Sequence[int],
    settings: LanguageSettings,
    local_limit: int,
) -> dict[str, Any]:
    """Fit `models` to the corpus, and SATM and HTM at each set size, and score `test`."""
    documents, words = test.map(attrgetter("block")).sum(_sizes).tolist()
    blocks = test.map(scoring_encoder(corpus.encoder).encode).cache()
    try:
        scored = int(blocks.sum(_sizes)[1])
        if not scored:
            raise InputError(
                f"None of the {documents:,} test documents has a word that the training "
                "documents have often enough. Check their text column, or lower minDF (--min-df)."
            )
        with Trainer.of(corpus, settings, local_limit) as trainer:

            @cache
            def perplexity(name: str, size: int) -> float:
                mixture = trainer.fit(name, size)
                progress.report(f"Scoring with {name}")
                total = blocks.sum(partial(_log_likelihood, mixture=mixture))[0]
                return float(np.exp(-total / scored))

            usual = settings.mining.max_size
            found = {name: perplexity(name, usual) for name in models}
            ratios = {name: each / perplexity("bigram", usual) for name, each in found.items()}
            curves = {name: [perplexity(name, size) for size in sizes] for name in BY_SIZE}
    finally:
        blocks.release()
    return {
        "perplexity": found,
        "ratio": ratios,
        "by_size": {"size": list(sizes), **curves} if sizes else None,
        "training_documents": corpus.sizes.documents,
        "test_documents": documents,
        "vocabulary": len(corpus.vocabulary),
        "scored_words": scored,
        "unknown_share": 1 - scored / words,
    }


def _sizes(blocks: Iterator[Block]) -> np.ndarray:
    """The numbers of documents and of words."""
    sizes = [(block.n_documents, len(block.tokens)) for block in blocks]
    return np.array(sizes, np.int64).reshape(-1, 2).sum(axis=0)


def _log_likelihood(blocks: Iterator[Block], mixture: Mixture) -> np.ndarray:
    return np.array([sum(mixture.log_probabilities(block).sum() for block in blocks)], np.float64)
