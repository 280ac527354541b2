"""Language models as one `pyspark.ml` estimator."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from pyspark.ml import Estimator

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.frames import Frame, map_column
from sparktopic.language.comparison import compare
from sparktopic.language.model import FittedLanguageModel, HasScoreColumns
from sparktopic.language.predictor import WordPredictor, scoring_encoder
from sparktopic.language.settings import LanguageSettings, model_name
from sparktopic.language.splitting import split_parts
from sparktopic.language.training import Trainer
from sparktopic.mining.estimator import HasMining
from sparktopic.mining.settings import MiningSettings
from sparktopic.params import Setting
from sparktopic.partitions import Partitions
from sparktopic.text.corpus import Corpus, measured
from sparktopic.text.params import HasText, in_any_language
from sparktopic.text.tokeniser import Tokenised, Tokeniser

TEST_SHARE = 0.1
_DEFAULT = LanguageSettings()


class LanguageModel(Estimator[FittedLanguageModel], HasText, HasMining, HasScoreColumns):
    """Predicts each word from those before it in the document; see docs/language-models.md."""

    model = Setting(
        str, "htm", "unigram, plsa, bigram, aplm, bowp, satm or htm, which may end in +cache"
    )
    k = Setting(int, _DEFAULT.topics.k, "the number of topics, a whole number")
    wordWeight = Setting(
        float, _DEFAULT.topics.word_weight, "λ, HTM's weight on words against sets, from 0 to 1"
    )
    maxIter = Setting(
        int, _DEFAULT.topics.max_iter, "the most passes of the topic model, a whole number"
    )
    closeRules = Setting(
        bool, _DEFAULT.close_rules, "whether to add rules whose antecedent is the last few words"
    )
    maxRules = Setting(
        int, _DEFAULT.max_rules, "the most entries in each table of followers, a whole number"
    )
    seed = Setting(int, _DEFAULT.topics.seed, "the random seed, a whole number")
    dropRepeated = Setting(
        bool, False, "whether to train without the sentences that many documents repeat"
    )

    def check(self) -> None:
        """Raise now what `fit` would raise about the Params."""
        self._text_settings()
        self._language_settings()
        model_name(self._value("model"))

    @classmethod
    def load(cls, path: PathLike) -> Any:
        """What was saved at `path`: a `FittedLanguageModel`, or an estimator."""
        try:
            return super().load(path)
        except InputError:
            return FittedLanguageModel.load(path)

    @in_any_language
    def _fit(self, dataset: Frame) -> FittedLanguageModel:
        name, settings = model_name(self._value("model")), self._language_settings()
        corpus = self._corpus(dataset, self._text_settings())
        try:
            with Trainer.of(corpus, settings, self._value("localLimit")) as trainer:
                mixture = trainer.fit(name)
        finally:
            corpus.release()
        fitted = WordPredictor(
            name, scoring_encoder(corpus.encoder), mixture, corpus.sizes.documents
        )
        return self._copyValues(FittedLanguageModel(fitted))

    @in_any_language
    def compare(
        self, dataset: Frame, test: Frame | None, models: Sequence[str], sizes: Sequence[int]
    ) -> dict[str, Any]:
        """What `evaluate_language` returns, with this estimator's Params."""
        text, settings = self._text_settings(), self._language_settings()
        tokeniser, limit = Tokeniser.from_settings(text), self._value("localLimit")
        names = list(map(model_name, models))
        for size in sizes:
            MiningSettings(max_size=size)  # refuses a size that cannot be mined

        with ExitStack() as cached:

            def tokenised(frame: Frame) -> Partitions[Tokenised]:
                column = self._text_column(frame)
                parts = map_column(frame, column, tokeniser, self._value("partitions")).cache()
                cached.callback(parts.release)
                return measured(parts, tokeniser, limit)[0]

            if test is None:
                training, tested = split_parts(tokenised(dataset), TEST_SHARE, self._value("seed"))
            else:
                tested, training = tokenised(test), tokenised(dataset)
            corpus = Corpus.build(training, tokeniser, text, limit)
            cached.callback(corpus.release)
            return compare(corpus, tested, names, sizes, settings, limit)

    def _language_settings(self) -> LanguageSettings:
        names = {"k": "k", "word_weight": "wordWeight", "max_iter": "maxIter", "seed": "seed"}
        topics = replace(_DEFAULT.topics, **{key: self._value(name) for key, name in names.items()})
        rules = self._value("closeRules"), self._value("maxRules")
        return LanguageSettings(topics, self._mining_settings(), *rules)
