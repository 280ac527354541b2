"""The four topic models as `pyspark.ml` estimators. They differ in features and priors only."""

from operator import itemgetter
from typing import Any, ClassVar

import numpy as np
from pyspark.ml import Estimator
from pyspark.ml.param import TypeConverters

from sparktopic.errors import InputError
from sparktopic.frames import Frame, map_column
from sparktopic.mining.estimator import HasMining
from sparktopic.mining.miner import MiningSettings
from sparktopic.params import Setting
from sparktopic.text.params import HasText
from sparktopic.topics.counts import count_vectors
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.model import HasTopicColumns, TopicModel
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.training import encoder_of, fit_corpus, fit_counts

_DEFAULT = TopicSettings()


def _one_or_more(value: Any) -> list[float]:
    return TypeConverters.toListFloat([value] if np.isscalar(value) else value)


class _TopicEstimator(Estimator[TopicModel], HasText, HasTopicColumns):
    k = Setting(int, _DEFAULT.k, "the number of topics, a whole number")
    maxIter = Setting(int, _DEFAULT.max_iter, "the most passes over all documents, a whole number")
    tol = Setting(
        float, _DEFAULT.tol, "the change in log-likelihood per token below which fitting stops"
    )
    optimizer = Setting(
        str, _DEFAULT.optimizer, "'online' for the tuned schedule, or 'em' for textbook EM"
    )
    seed = Setting(int, _DEFAULT.seed, "the random seed, a whole number")

    # The `TopicSettings` that a model fixes.
    _FIXED: ClassVar[dict[str, Any]] = {}

    def check(self) -> None:
        """Raise now what `fit` would raise about the Params."""
        self._text_settings()
        self._topic_settings()
        self._mining()

    def _fit(self, dataset: Frame) -> TopicModel:
        text, topics, mining = self._text_settings(), self._topic_settings(), self._mining()
        features = self._features_column(dataset)
        if features:
            model = TopicModel(self._fit_vectors(dataset, features, topics))
            return self._copyValues(model).setParams(featuresCol=features)
        corpus = self._corpus(dataset, text)
        try:
            fitted = fit_corpus(corpus, topics, mining, self._value("localLimit"))
        finally:
            corpus.release()
        return self._copyValues(TopicModel(fitted))

    def _topic_settings(self) -> TopicSettings:
        names = {
            "k": "k",
            "max_iter": "maxIter",
            "tol": "tol",
            "optimizer": "optimizer",
            "seed": "seed",
            "alpha": "docConcentration",
            "beta": "topicConcentration",
            "learn_alpha": "optimizeDocConcentration",
            "word_weight": "wordWeight",
        }
        given = {name: self._value(param) for name, param in names.items() if self.hasParam(param)}
        return TopicSettings(**given, **self._FIXED)

    def _mining(self) -> MiningSettings | None:
        return self._mining_settings() if isinstance(self, HasMining) else None

    def _fit_vectors(self, dataset: Frame, name: str, settings: TopicSettings) -> FittedTopics:
        if not self.hasParam("vocabulary"):
            raise InputError(
                f"{type(self).__name__} mines word sets from sentences, which count vectors do "
                "not have. Set inputCol to a column of text or tokens, or fit LDA or PLSA."
            )
        counted = map_column(dataset, name, count_vectors, self._value("partitions")).cache()
        data = counted.map(itemgetter(0))
        try:
            seen = counted.map_partitions(lambda items: {n for _, sizes in items for n in sizes})
            words = self._vector_words(sorted(set(seen.collect())))
            return fit_counts(data, encoder_of(words), settings, self._value("localLimit"))
        finally:
            counted.release()

    def _vector_words(self, sizes: list[int]) -> list[str]:
        words = self._value("vocabulary")
        if not sizes:
            raise InputError("The corpus is empty: the features column has no vector. Check it.")
        if len(sizes) > 1 or (words and sizes != [len(words)]):
            listed = f", and vocabulary has {len(words):,} words" if words else ""
            raise InputError(
                f"The vectors have {' or '.join(f'{size:,}' for size in sizes[:3])} entries"
                f"{listed}. Count all documents with one vocabulary, and give that one."
            )
        return words or [str(index) for index in range(sizes[0])]


class _HasVocabulary(_TopicEstimator):
    vocabulary = Setting(list[str], None, "the list of words that the count vectors count")


class _HasPriors(_TopicEstimator):
    docConcentration = Setting(
        _one_or_more,
        list(_DEFAULT.alpha),
        "α, the pseudo-count of each topic in a document: one number or k of them; 0 for none",
    )
    topicConcentration = Setting(
        float, _DEFAULT.beta, "β, the pseudo-count of each word and set in a topic; 0 for none"
    )
    optimizeDocConcentration = Setting(
        bool, _DEFAULT.learn_alpha, "whether the online optimizer learns an α for each topic"
    )


class PLSA(_HasVocabulary):
    """Topics over words, by maximum likelihood."""

    _FIXED: ClassVar = {"alpha": (0.0,), "beta": 0.0}


class LDA(_HasVocabulary, _HasPriors):
    """Topics over words, with Dirichlet priors."""


class SATM(_HasPriors, HasMining):
    """Topics over word sets. Words only describe the topics that the sets decide."""

    _FIXED: ClassVar = {"word_weight": 0.0}


class HTM(_HasPriors, HasMining):
    """Topics over words and word sets, with one mixture for each document."""

    wordWeight = Setting(float, 0.65, "λ, the words' share of the objective, from 0 to 1")
