"""Word sets and topic models from raw text, on a laptop or a Spark cluster.

Names are imported when first used, since importing pyspark takes longer than many tasks.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparktopic.embeddings.estimator import TopicWord2Vec
    from sparktopic.embeddings.model import TopicWord2VecModel
    from sparktopic.embeddings.spaces import FittedSpaces
    from sparktopic.embeddings.valence.scorer import ValenceScorer
    from sparktopic.embeddings.valence.transformer import Valence
    from sparktopic.errors import InputError, InputWarning
    from sparktopic.exporting.formats import export
    from sparktopic.language.estimator import LanguageModel
    from sparktopic.language.evaluation import evaluate_language
    from sparktopic.language.model import FittedLanguageModel
    from sparktopic.language.predictor import WordPredictor
    from sparktopic.mining.estimator import WordSetMiner, WordSetModel
    from sparktopic.readers import read_corpus
    from sparktopic.readers.judgements import read_judgements
    from sparktopic.readers.pairs import read_pairs
    from sparktopic.readers.queries import read_queries
    from sparktopic.readers.seed_words import read_seed_words
    from sparktopic.reporting.page import report
    from sparktopic.search.estimator import SearchIndex
    from sparktopic.search.evaluation import evaluate_retrieval
    from sparktopic.search.model import SearchIndexModel
    from sparktopic.search.searcher import Searcher
    from sparktopic.topics.estimators import HTM, LDA, PLSA, SATM, sweep
    from sparktopic.topics.evaluator import TopicEvaluator
    from sparktopic.topics.fitted import FittedTopics
    from sparktopic.topics.model import TopicModel
    from sparktopic.topics.scoring import coherence

__version__ = "0.3.0"

_MODULES = {
    "embeddings.estimator": ["TopicWord2Vec"],
    "embeddings.model": ["TopicWord2VecModel"],
    "embeddings.spaces": ["FittedSpaces"],
    "embeddings.valence.scorer": ["ValenceScorer"],
    "embeddings.valence.transformer": ["Valence"],
    "errors": ["InputError", "InputWarning"],
    "exporting.formats": ["export"],
    "language.estimator": ["LanguageModel"],
    "language.evaluation": ["evaluate_language"],
    "language.model": ["FittedLanguageModel"],
    "language.predictor": ["WordPredictor"],
    "mining.estimator": ["WordSetMiner", "WordSetModel"],
    "readers": ["read_corpus"],
    "readers.judgements": ["read_judgements"],
    "readers.pairs": ["read_pairs"],
    "readers.queries": ["read_queries"],
    "readers.seed_words": ["read_seed_words"],
    "reporting.page": ["report"],
    "search.estimator": ["SearchIndex"],
    "search.evaluation": ["evaluate_retrieval"],
    "search.model": ["SearchIndexModel"],
    "search.searcher": ["Searcher"],
    "topics.estimators": ["HTM", "LDA", "PLSA", "SATM", "sweep"],
    "topics.evaluator": ["TopicEvaluator"],
    "topics.fitted": ["FittedTopics"],
    "topics.model": ["TopicModel"],
    "topics.scoring": ["coherence"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
