"""The four topic models as `pyspark.ml` estimators. They differ in features and priors only."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np
from pyspark.ml import Estimator
from pyspark.ml.param import TypeConverters

from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.errors import InputError
from sparktopic.frames import Frame, map_column
from sparktopic.mining.estimator import HasMining
from sparktopic.mining.miner import MiningSettings
from sparktopic.params import HasCheckpoint, Setting
from sparktopic.text.corpus import Corpus, fingerprint
from sparktopic.text.params import HasText, in_any_language
from sparktopic.topics.counts import count_vectors
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.model import HasTopicColumns, TopicModel
from sparktopic.topics.recommendation import Sweep
from sparktopic.topics.seeds import as_seed_words, fewest_topics
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.sweeping import checked_counts, sweep_features
from sparktopic.topics.training import Features, encoder_of, fit_corpus

AUTO = "auto"
_DEFAULT = TopicSettings()


def _one_or_more(value: Any) -> list[float]:
    return TypeConverters.toListFloat([value] if np.isscalar(value) else value)


def _topic_count(value: Any) -> int | list[int] | str:
    if isinstance(value, str) and value.lower() == AUTO:
        return AUTO
    return TypeConverters.toInt(value) if np.isscalar(value) else TypeConverters.toListInt(value)


class _TopicEstimator(Estimator[TopicModel], HasText, HasTopicColumns, HasCheckpoint):
    k = Setting(
        _topic_count,
        _DEFAULT.k,
        "the number of topics, a list of numbers to try, or 'auto'",
    )
    seedWords = Setting(
        as_seed_words, [], "a dict from names or ids of topics to lists of words that steer them"
    )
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

    @in_any_language
    def sweep(self, dataset: Frame) -> Sweep:
        """Compare the numbers of topics in `k`, if it is a list, or else a ladder of them."""
        chooser = self if isinstance(self._value("k"), list) else self.copy({self.k: AUTO})
        with chooser._source(dataset) as (source, _), chooser._features(source) as features:
            return chooser._sweep(features)

    @in_any_language
    def _fit(self, dataset: Frame) -> TopicModel:
        settings, text = self._topic_settings(), self._text_settings()
        with self._source(dataset) as (source, checkpoint):
            if isinstance(source, Corpus) and isinstance(self._value("k"), int):
                limit = self._value("localLimit")
                fitted = fit_corpus(source, settings, self._mining(), limit, checkpoint)
            else:
                with self._features(source, checkpoint) as features:
                    fitted = self._fit_features(features, settings, checkpoint)
        most = text.max_df if text.max_df <= 1 else min(text.max_df / fitted.summary.documents, 1)
        filters = {"max_df": most, "drop_repeated": text.drop_repeated}
        model = self._copyValues(TopicModel(replace(fitted, filters=filters)))
        column = self._features_column(dataset)
        return model.setParams(featuresCol=column) if column else model

    def _fit_features(
        self, features: Features, settings: TopicSettings, checkpoint: Checkpoint
    ) -> FittedTopics:
        """Fit with `k` or, if that is not one number, with the one that a sweep recommends."""
        choice = {"best": self._value("k"), "reason": ""}
        if saved := checkpoint.load("choice"):
            choice = saved[0]
        elif not isinstance(choice["best"], int):
            found = self._sweep(features)
            choice = {"best": found.best, "reason": found.reason}
            checkpoint.save("choice", choice, {})
        settings = replace(settings, k=choice["best"])
        fitted = features.fit(settings, self._value("localLimit"), checkpoint)
        return replace(fitted, choice=choice["reason"])

    def _sweep(self, features: Features) -> Sweep:
        counts = None if self._value("k") == AUTO else self._value("k")
        return sweep_features(features, self._topic_settings(), counts, self._value("localLimit"))

    @contextmanager
    def _source(self, dataset: Frame) -> Iterator[tuple[Corpus | Features, Checkpoint]]:
        """The cached text or count vectors, and this job's checkpoint."""
        self.check()
        Checkpoint(self._value("checkpoint") or None).check()
        model = type(self).__name__
        if column := self._features_column(dataset):
            with self._vector_features(dataset, column) as features:
                yield features, self._open_checkpoint(features.fingerprint, model=model)
            return
        corpus = self._corpus(dataset, self._text_settings())
        try:
            yield corpus, self._open_checkpoint(partial(fingerprint, corpus.parts), model=model)
        finally:
            corpus.release()

    def _features(
        self, source: Corpus | Features, checkpoint: Checkpoint = NO_CHECKPOINT
    ) -> AbstractContextManager[Features]:
        if isinstance(source, Features):
            return nullcontext(source)
        return Features.of(source, self._mining(), checkpoint)

    def _topic_settings(self) -> TopicSettings:
        names = {
            "max_iter": "maxIter",
            "tol": "tol",
            "optimizer": "optimizer",
            "seed": "seed",
            "seed_words": "seedWords",
            "alpha": "docConcentration",
            "beta": "topicConcentration",
            "learn_alpha": "optimizeDocConcentration",
            "word_weight": "wordWeight",
        }
        given = {name: self._value(param) for name, param in names.items() if self.hasParam(param)}
        given["limit_beta"] = "beta" in given and not self.isSet("topicConcentration")
        k = self._value("k")
        if isinstance(k, int):
            return TopicSettings(k, **given, **self._FIXED)
        if len(given.get("alpha", ())) > 1:
            raise InputError(
                "docConcentration has a value for each topic, but their number is yet to be "
                "chosen. Give one value."
            )
        settings = TopicSettings(fewest_topics(given["seed_words"]), **given, **self._FIXED)
        if k == AUTO:
            return settings
        # Each count is checked against the other settings; the largest decides the memory.
        return [replace(settings, k=count) for count in checked_counts(k)][-1]

    def _mining(self) -> MiningSettings | None:
        return self._mining_settings() if isinstance(self, HasMining) else None

    @contextmanager
    def _vector_features(self, dataset: Frame, name: str) -> Iterator[Features]:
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
            yield Features(data, encoder_of(words))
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


MODELS: dict[str, type[_TopicEstimator]] = {"htm": HTM, "satm": SATM, "plsa": PLSA, "lda": LDA}


def estimator_named(model: str) -> _TopicEstimator:
    if model.lower() not in MODELS:
        raise InputError(f"model (--model) is {model!r}. Choose one of {', '.join(MODELS)}.")
    return MODELS[model.lower()]()


def sweep(
    dataset: Frame,
    k: Sequence[int] | str = AUTO,
    model: str | _TopicEstimator = "htm",
    **params: Any,
) -> Sweep:
    """Fit and score several numbers of topics, and recommend one.

    `model` is a model's name or an estimator, and `params` are set on it.
    """
    estimator = estimator_named(model) if isinstance(model, str) else model.copy()
    return estimator.setParams(k=[k] if isinstance(k, int) else k, **params).sweep(dataset)
