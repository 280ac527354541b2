"""Topic spaces as a `pyspark.ml` estimator."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
from pyspark.ml import Estimator
from pyspark.ml.param import TypeConverters

from sparktopic import progress
from sparktopic.checkpoints import Checkpoint
from sparktopic.embeddings.model import HasPairColumns, TopicWord2VecModel
from sparktopic.embeddings.settings import ADAPTED, FROM_SCRATCH, GLOBAL, Schedule, SpaceSettings
from sparktopic.embeddings.training import fit_spaces
from sparktopic.embeddings.vector_files import VectorFile
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.frames import Frame, map_column
from sparktopic.params import HasCheckpoint, Setting
from sparktopic.text.corpus import Corpus, fingerprint, measured
from sparktopic.text.params import HasText, in_any_language
from sparktopic.text.tokeniser import Tokeniser
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.model import TopicModel
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.training import fit_corpus

_DEFAULT = SpaceSettings()
_ARCHITECTURE = "'skipgram' or 'cbow', for {}"
_WINDOW = "the most words on each side that count as context in {}, a whole number"
_NEGATIVES = "the number of negative samples in {}, a whole number"
_EPOCHS = "the number of passes that train {}, a whole number"
_RATE = "the first learning rate of {}"
_SUBSAMPLE = "the frequency above which words are thinned out in {}; 0 for none"
_GLOBAL, _TOPIC = "the global space", "each topic's space"


def _topic_counts(value: Any) -> list[int]:
    return sorted(set(TypeConverters.toListInt([value] if np.isscalar(value) else value)))


class TopicWord2Vec(Estimator[TopicWord2VecModel], HasText, HasPairColumns, HasCheckpoint):
    """One word2vec space for each topic, and a global one.

    `topicModel` is a `TopicModel` or the path of one. Its topics and its way of reading text are
    then used in place of `k` and the Params about words.
    """

    k = Setting(_topic_counts, [20], "the number of topics, or a list of such numbers")
    seed = Setting(int, _DEFAULT.seed, "the random seed, a whole number")
    vectorSize = Setting(int, _DEFAULT.dimensions, "the number of dimensions, a whole number")
    minCount = Setting(int, _DEFAULT.min_count, "the fewest uses that put a word in a space")
    maxWords = Setting(int, _DEFAULT.max_words, "the most words with a vector, a whole number")
    adapt = Setting(bool, _DEFAULT.adapt, "whether topics start from the global model")
    threshold = Setting(
        float, _DEFAULT.threshold, "the posterior above which a sentence goes to a topic"
    )
    combineVectors = Setting(
        bool, _DEFAULT.combine, "whether a vector draws on outputs and words with its stem"
    )
    initialVectors = Setting(str, None, "the path of a word2vec file to use as the global space")
    globalWords = Setting(
        int, _DEFAULT.global_words, f"the most words to train {_GLOBAL} on; 0 for all"
    )
    topicWords = Setting(
        int, _DEFAULT.topic_words, f"the most words to train {_TOPIC} on; 0 for all"
    )

    globalArchitecture = Setting(str, None, _ARCHITECTURE.format(_GLOBAL))
    globalWindow = Setting(int, None, _WINDOW.format(_GLOBAL))
    globalNegatives = Setting(int, None, _NEGATIVES.format(_GLOBAL))
    globalEpochs = Setting(int, None, _EPOCHS.format(_GLOBAL))
    globalRate = Setting(float, None, _RATE.format(_GLOBAL))
    globalSubsample = Setting(float, None, _SUBSAMPLE.format(_GLOBAL))
    topicArchitecture = Setting(str, None, _ARCHITECTURE.format(_TOPIC))
    topicWindow = Setting(int, None, _WINDOW.format(_TOPIC))
    topicNegatives = Setting(int, None, _NEGATIVES.format(_TOPIC))
    topicEpochs = Setting(int, None, _EPOCHS.format(_TOPIC))
    topicRate = Setting(float, None, _RATE.format(_TOPIC))
    topicSubsample = Setting(float, None, _SUBSAMPLE.format(_TOPIC))

    def __init__(
        self, *, topicModel: TopicModel | FittedTopics | PathLike | None = None, **params: Any
    ) -> None:
        super().__init__(**params)
        self.setTopicModel(topicModel)

    def setTopicModel(self, model: TopicModel | FittedTopics | PathLike | None) -> TopicWord2Vec:
        if isinstance(model, TopicModel):
            model = model.fitted
        elif isinstance(model, str) or hasattr(model, "__fspath__"):
            model = FittedTopics.load(model)  # type: ignore[arg-type]
        if not isinstance(model, FittedTopics | None):
            raise InputError(
                f"topicModel is a {type(model).__name__}. Give what an estimator such as LDA has "
                "fitted, or the path where it is saved."
            )
        self._topics = model
        return self

    def check(self) -> None:
        """Raise now what `fit` would raise about the Params."""
        self._text_settings()
        self._topic_settings()
        self._space_settings()

    @in_any_language
    def _fit(self, dataset: Frame) -> TopicWord2VecModel:
        text, topics, settings = (
            self._text_settings(),
            self._topic_settings(),
            self._space_settings(),
        )
        Checkpoint(self._value("checkpoint") or None).check()
        name, limit, given = self._text_column(dataset), self._value("localLimit"), None
        if path := self._value("initialVectors"):
            progress.report("Reading vectors")
            given = VectorFile.read(path, settings.max_words)
        tokeniser = (
            self._topics.encoder.tokeniser if self._topics else Tokeniser.from_settings(text)
        )
        tokenise = partial(tokeniser, original=True)
        progress.report("Tokenising")
        parts = map_column(dataset, name, tokenise, self._value("partitions")).cache()
        try:
            checkpoint = self._open_checkpoint(
                partial(fingerprint, parts),
                topicModel=self._topics and self._topics.fingerprint,
                initialVectors=given and zlib.crc32(np.ascontiguousarray(given.vectors).data),
            )
            if self._topics:
                models = [self._topics]
                parts, sizes = measured(parts, tokeniser, limit)
            else:
                corpus = Corpus.build(parts, tokeniser, text, limit)
                parts, sizes = corpus.parts, corpus.sizes
                try:
                    models = [
                        fit_corpus(corpus, each, None, limit, checkpoint.within(f"k{each.k}"))
                        for each in topics
                    ]
                finally:
                    corpus.blocks.release()
            fitted = fit_spaces(parts, sizes, models, settings, given, checkpoint)
        finally:
            parts.release()
        return self._copyValues(TopicWord2VecModel(fitted))

    def _topic_settings(self) -> list[TopicSettings]:
        if self._topics and self.isSet("k"):
            raise InputError(
                "Both k (--topics) and topicModel (--model) are set, and a fitted model has its "
                "own number of topics. Leave one out."
            )
        if not self._value("k"):
            raise InputError("k (--topics) is empty. Give a number of topics, or several.")
        return [TopicSettings(k=k, seed=self._value("seed")) for k in self._value("k")]

    def _space_settings(self) -> SpaceSettings:
        adapt = self._value("adapt")
        return SpaceSettings(
            dimensions=self._value("vectorSize"),
            min_count=self._value("minCount"),
            max_words=self._value("maxWords"),
            adapt=adapt,
            threshold=self._value("threshold"),
            combine=self._value("combineVectors"),
            global_words=self._value("globalWords"),
            topic_words=self._value("topicWords"),
            overall=self._schedule(
                "global", FROM_SCRATCH if self._value("globalArchitecture") == "cbow" else GLOBAL
            ),
            topic=self._schedule("topic", ADAPTED if adapt else FROM_SCRATCH),
            seed=self._value("seed"),
        )

    def _schedule(self, prefix: str, default: Schedule) -> Schedule:
        values = {each.name: self._value(prefix + each.name.title()) for each in fields(default)}
        return replace(default, **{name: x for name, x in values.items() if x is not None})

    def _to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        meta, arrays = self._topics.to_saved() if self._topics else (None, {})
        return {"topic_model": meta}, arrays

    @classmethod
    def _from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> TopicWord2Vec:
        saved = meta["topic_model"]
        return cls(topicModel=saved and FittedTopics.from_saved(saved, arrays))
