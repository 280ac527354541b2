"""What every predictor is asked, and what it answers.

Scoring asks for one word at each position, and a next-word distribution asks for all words at the
last one. Both go through the same code.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from sparktopic.text.blocks import Block


@dataclass(frozen=True)
class Questions:
    """The words whose probabilities are wanted at each position of `block`.

    words : int32 (n_asked,); a position's first is the word that the block has there
    starts : int64 (n_tokens + 1,), where each position's words start
    looked_up : what each table has answered, since several predictors may read one table
    """

    block: Block
    words: np.ndarray
    starts: np.ndarray
    looked_up: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def own_words(cls, block: Block) -> Questions:
        return cls(block, block.tokens, np.arange(len(block.tokens) + 1))

    @classmethod
    def all_words_last(cls, block: Block, n_words: int) -> Questions:
        """The block's own words, and then the whole vocabulary in place of its last."""
        words = np.append(block.tokens, np.arange(n_words, dtype=np.int32))
        return cls(block, words, np.append(np.arange(len(block.tokens)), len(words)))

    def blank(self, columns: int) -> Answers:
        """The answers of `columns` distributions that have nothing to say."""
        return Answers(
            np.zeros((len(self.words), columns), np.float32),
            np.zeros((len(self.block.tokens), columns, 2), np.float32),
        )


class Answers(NamedTuple):
    """One column for each of a predictor's distributions.

    probabilities : float32 (n_asked, columns)
    evidence : float32 (n_tokens, columns, 2), two amounts that describe what the distribution
        rests on. They depend on earlier words alone. Where the first is positive, the column
        sums to one over the vocabulary; where it is zero, the column abstains.
    """

    probabilities: np.ndarray
    evidence: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Answers]) -> Answers:
        return cls(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))


class Predictor(Protocol):
    """A dataclass of arrays that gives one or more distributions of the next word."""

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        """`theta` is float32 (n_tokens, k), the topic mixture before each position."""
