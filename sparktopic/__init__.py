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
    from sparktopic.errors import InputError
    from sparktopic.mining.estimator import WordSetMiner, WordSetModel
    from sparktopic.readers import read_corpus
    from sparktopic.readers.pairs import read_pairs
    from sparktopic.topics.estimators import HTM, LDA, PLSA, SATM
    from sparktopic.topics.fitted import FittedTopics
    from sparktopic.topics.model import TopicModel

__version__ = "0.1.0"

_MODULES = {
    "embeddings.estimator": ["TopicWord2Vec"],
    "embeddings.model": ["TopicWord2VecModel"],
    "embeddings.spaces": ["FittedSpaces"],
    "embeddings.valence.scorer": ["ValenceScorer"],
    "embeddings.valence.transformer": ["Valence"],
    "errors": ["InputError"],
    "language.estimator": ["LanguageModel"],
    "language.model": ["FittedLanguageModel"],
    "language.predictor": ["WordPredictor"],
    "language.evaluation": ["evaluate_language"],
    "search.estimator": ["SearchIndex"],
    "search.model": ["SearchIndexModel"],
    "search.searcher": ["Searcher"],
    "search.evaluation": ["evaluate_retrieval"],
    "readers.seed_words": ["read_seed_words"],
    "readers.queries": ["read_queries"],
    "readers.judgements": ["read_judgements"],
    "reporting.page": ["report"],
    "exporting.formats": ["export"],
    "topics.evaluator": ["TopicEvaluator"],
    "mining.estimator": ["WordSetMiner", "WordSetModel"],
    "readers": ["read_corpus"],
    "readers.pairs": ["read_pairs"],
    "topics.estimators": ["HTM", "LDA", "PLSA", "SATM", "sweep"],
    "topics.fitted": ["FittedTopics"],
    "topics.model": ["TopicModel"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
