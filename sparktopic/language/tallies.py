"""What language models count in a text. Each table is made once, when a model first needs it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sparktopic import progress
from sparktopic.language.followers import Followers, Pattern, count_followers
from sparktopic.language.ngrams import Bigram, witten_bell_unigram
from sparktopic.mining.miner import mine
from sparktopic.mining.sets import WordSets
from sparktopic.mining.settings import MiningSettings
from sparktopic.mining.transactions import Census
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block

_MOST_PAIRS = 1_000_000
_TOKENS_PER_SUPPORT = 1_000_000


class _LowSupport(MiningSettings):
    """A default support far below the usual one. The miner doubles it if it finds too much."""

    def support_for(self, census: Census) -> int:
        return max(2, census.tokens // _TOKENS_PER_SUPPORT)


@dataclass
class Tallies:
    """`n_tokens` is about the size of `blocks`, and `limit` the most entries in a table."""

    blocks: Partitions[Block]
    n_words: int
    n_tokens: int
    limit: int
    _tables: dict[Pattern, tuple[Followers, np.ndarray]] = field(default_factory=dict)

    def count(self, patterns: Iterable[Pattern]) -> None:
        """Make these tables and `pairs` now."""
        for pattern in patterns:
            self._counted(pattern)
        _ = self.pairs

    def followers(self, pattern: Pattern) -> Followers:
        return self._counted(pattern)[0]

    @cached_property
    def unigram(self) -> np.ndarray:
        """float64 (n_words,), Witten-Bell."""
        return witten_bell_unigram(self._counted((1,))[1][0, :-1])

    @cached_property
    def continuations(self) -> np.ndarray:
        """float64 (n_words,), by the different words that each follows, as in Kneser-Ney."""
        return witten_bell_unigram(self._counted((1,))[1][1, :-1])

    @cached_property
    def bigram(self) -> Bigram:
        followers, totals = self._counted((1,))
        return Bigram(followers, self.unigram, totals[2])

    @cached_property
    def pairs(self) -> WordSets:
        """Many more pairs than a topic model has, best first."""
        settings = _LowSupport(max_size=2, max_sets=_MOST_PAIRS, plain=True)
        return mine(self.blocks, self.n_words, settings)

    def _counted(self, pattern: Pattern) -> tuple[Followers, np.ndarray]:
        if pattern not in self._tables:
            progress.report("Counting which words follow which")
            sizes = self.n_words, self.n_tokens, self.limit
            self._tables[pattern] = count_followers(self.blocks, pattern, *sizes)
        return self._tables[pattern]
