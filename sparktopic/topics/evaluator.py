"""A `pyspark.ml` Evaluator, for choosing among topic models."""

from pyspark.ml.evaluation import Evaluator

from sparktopic.errors import InputError
from sparktopic.frames import Frame, column_names, find_column
from sparktopic.params import Setting, Stage
from sparktopic.topics import provenance, quality, scoring
from sparktopic.topics.coherence import MEASURES

METRICS = ("perplexity", *MEASURES, "diversity")


def _metric(name: str) -> str:
    if str(name).lower() not in METRICS:
        raise ValueError(name)
    return name.lower()


class TopicEvaluator(Evaluator, Stage):
    """Scores the model that transformed a DataFrame, on that DataFrame's documents.

    The mixtures in the frame were fitted on whole documents, so more topics would always explain
    them better. Perplexity fits new ones on half of each document, and scores the other half.
    """

    metricName = Setting(_metric, "perplexity", f"one of {', '.join(METRICS)}")
    top = Setting(int, quality.COHERENCE_WORDS, "how many words of a topic coherence scores")
    exactWindows = Setting(bool, False, "whether to count windows exactly, and not as gensim does")
    seed = Setting(int, 0, "the random seed that halves the documents, a whole number")
    inputCol = Setting(str, None, "the column of documents, if not the one that the model read")
    topicDistributionCol = Setting(str, None, "an output of the model, if there are several models")

    def isLargerBetter(self) -> bool:
        return self._value("metricName") != "perplexity"

    def _evaluate(self, dataset: Frame) -> float:
        output = self._value("topicDistributionCol")
        fitted, name = provenance.source_of(
            dataset, output and find_column(dataset, output, "topicDistributionCol")
        )
        metric = self._value("metricName")
        if metric == "diversity":
            return quality.diversity(fitted.word_probabilities())
        if not self._value("inputCol") and name not in column_names(dataset):
            raise InputError(
                f"The model read the column {name!r}, which the DataFrame no longer has. Keep "
                "it, or set the evaluator's inputCol to its new name."
            )
        name = find_column(dataset, self._value("inputCol") or name, "inputCol")
        if metric == "perplexity":
            return scoring.completion(fitted, dataset, name, self._value("seed")).perplexity
        top, exact = self._value("top"), self._value("exactWindows")
        return scoring.mean_coherence(fitted, dataset, name, metric, top, exact)

    @classmethod
    def _kind(cls) -> str:
        return "topic evaluator"
