"""What to mine, and the defaults that follow from a corpus's size."""

from dataclasses import dataclass
from numbers import Integral

from sparktopic.errors import InputError
from sparktopic.mining.transactions import Census

LARGEST_SIZE = 6


@dataclass(frozen=True)
class MiningSettings:
    """Settings of `mine` and `frequent_sets`. None chooses a value from the corpus's size.

    max_size : the most words in a set, from 2 to 6
    min_support : the fewest sentences that must hold a set
    max_sets : the most sets to choose
    min_documents : the fewest documents that must hold a set
    plain : the method of Wu, Lee and Wang: plain sentence counts and the best PKL, no cleaning
    """

    max_size: int = 4
    min_support: int | None = None
    max_sets: int | None = None
    min_documents: int | None = None
    plain: bool = False

    def __post_init__(self) -> None:
        if not _is_count(self.max_size) or not 2 <= self.max_size <= LARGEST_SIZE:
            raise InputError(
                f"maxSize (--max-size) is {self.max_size!r}, but a word set has 2 to "
                f"{LARGEST_SIZE} words. Choose a whole number in that range."
            )
        for name, value in (
            ("minSupport (--min-support)", self.min_support),
            ("maxSets (--max-sets)", self.max_sets),
            ("minDocuments (--min-documents)", self.min_documents),
        ):
            if value is not None and not _is_count(value):
                raise InputError(
                    f"{name} is {value!r}, but it is a count. Give a whole number of at least 1, "
                    "or leave it out to have it chosen from the size of the corpus."
                )

    def support_for(self, census: Census) -> int:
        return int(self.min_support or max(2, round(census.sentences ** (1 / 3) / 5)))

    def budget_for(self, census: Census) -> int:
        return int(self.max_sets or min(max(census.tokens // 32, 1_000), 100_000))

    def documents_for(self, census: Census) -> int:
        if self.min_documents or self.plain:
            return int(self.min_documents or 1)
        return min(max(1, round(0.7 * census.documents**0.25)), 20, self.support_for(census))


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) < 2**62
