"""Which language model to fit, and how."""

from dataclasses import dataclass, field

from sparktopic.errors import InputError
from sparktopic.mining.settings import MiningSettings
from sparktopic.topics.settings import TopicSettings

CACHE = "+cache"
BASES = ("unigram", "plsa", "bigram", "bigram+weights", "aplm", "bowp", "satm", "htm")
PAPER_TABLE = (
    *("unigram", "plsa", "bigram", "aplm", "bowp", "satm", "htm"),
    *("bigram+cache", "htm+cache"),
)
_MOST_RULES = 100_000_000


@dataclass(frozen=True)
class LanguageSettings:
    """What all the models of one comparison share.

    topics : of HTM; the other models change its priors or its word weight
    close_rules : whether models with word sets also have rules over the last few words
    max_rules : the most entries in the bigram's table, and in each table of close rules
    """

    topics: TopicSettings = field(default_factory=lambda: TopicSettings(word_weight=0.65))
    mining: MiningSettings = field(default_factory=MiningSettings)
    close_rules: bool = True
    max_rules: int = 2_000_000

    def __post_init__(self) -> None:
        if not 1 <= self.max_rules <= _MOST_RULES:
            raise InputError(
                f"maxRules (--max-rules) is {self.max_rules:,}, but a table holds 1 to "
                f"{_MOST_RULES:,} entries. Choose a number in that range."
            )


def model_name(name: str) -> str:
    """The name as it is spelt in results."""
    spelt = "".join(name.lower().split())
    if spelt.removesuffix(CACHE) not in BASES:
        raise InputError(
            f"There is no language model {name!r}. Choose one of {', '.join(BASES)}; each may end "
            f"in {CACHE}."
        )
    return spelt
