"""What an index holds, and the defaults that follow from a corpus's size."""

import math
from dataclasses import dataclass, replace

from sparktopic.errors import InputError
from sparktopic.mining.settings import MiningSettings
from sparktopic.topics.settings import TopicSettings

_DOCUMENTS_PER_TOPIC = 8
_USUAL_TOPICS, _MOST_TOPICS = 128, 512
_MOST_MODELS = 64
# The ensemble's size for a corpus of up to so many words.
_MODELS_BY_TOKENS = ((1_000_000, 12), (5_000_000, 6), (math.inf, 3))
# The full passes that make PLSA and SATM of one of the models.
_PASSES = 2
_WORD_WEIGHT, _ALPHA = 0.9, 0.03
# More sets did not rank better, and each one is a row of every model.
_MOST_SETS, _LARGE_CORPUS = 20_000, 640_000


@dataclass(frozen=True)
class IndexSettings:
    """None chooses a value from the corpus's size.

    k : the topics of the ensemble's largest models; others have a half and a quarter of them
    models : how many HTMs the ensemble has; 0 indexes words alone
    paper_rankers : whether to fit what only the rankers plsa, satm and bowp use
    shard_bytes : about how much text goes into a shard
    """

    k: int | None = None
    models: int | None = None
    paper_rankers: bool = True
    shard_bytes: float = 32_000_000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.k is not None:
            TopicSettings(self.k)
        if self.models is not None and not 0 <= self.models <= _MOST_MODELS:
            raise InputError(
                f"numModels (--models) is {self.models}. Give 0 to {_MOST_MODELS}, or leave it out."
            )
        if not 1_000 <= self.shard_bytes <= 256_000_000:
            raise InputError(
                f"shardSize (--shard-size) is {self.shard_bytes / 1e6:g}, but it is the megabytes "
                "of text that one task indexes. Give 0.001 to 256."
            )

    def mining(self, given: MiningSettings, tokens: int) -> MiningSettings:
        """The user's settings, with a lower default budget than a topic model has."""
        is_capped = given.max_sets is None and tokens > _LARGE_CORPUS
        return replace(given, max_sets=_MOST_SETS) if is_capped else given

    def ensemble(self, documents: int, tokens: int) -> list[TopicSettings]:
        """Powers of two keep the E-step to a few compiled widths."""
        wanted = min(documents / _DOCUMENTS_PER_TOPIC, max(_USUAL_TOPICS, documents**0.5))
        k = self.k or min(2 ** int(math.log2(max(wanted, 2))), _MOST_TOPICS)
        usual = next(count for most, count in _MODELS_BY_TOKENS if tokens <= most)
        return [
            TopicSettings(
                k=max(k >> model % 3, min(k, 2)),
                alpha=(_ALPHA,),
                learn_alpha=False,
                word_weight=_WORD_WEIGHT,
                max_iter=_PASSES,
                seed=self.seed * _MOST_MODELS + model,
            )
            for model in range(usual if self.models is None else self.models)
        ]
