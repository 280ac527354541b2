"""A language model over word ids: predictors, and the gate that weighs them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from sparktopic.language.followers import Followers
from sparktopic.language.gate import Gate
from sparktopic.language.ngrams import Bigram, CloseRules, TopicalCloseRules, Unigram
from sparktopic.language.questions import Answers, Predictor, Questions
from sparktopic.language.set_rules import SetRules
from sparktopic.language.triggers import Triggers
from sparktopic.text.blocks import Block, offsets_of

# A document's history starts afresh after this many words, which bounds the memory for one.
LONGEST_HISTORY = 1 << 16
_TOKENS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Mixture:
    """The first predictor never abstains, and gives no word zero. Alone, it needs no gate."""

    predictors: tuple[Predictor, ...]
    sets: SetRules | None = None
    gate: Gate | None = None

    def answers(self, questions: Questions) -> Answers:
        """Every distribution's column."""
        theta = np.ones((len(questions.block.tokens), 1), np.float32)
        last: list[Answers] = []
        if self.sets:
            theta, answers = self.sets.follow(questions)
            last.append(answers)
        return Answers.joined([*(each.answer(questions, theta) for each in self.predictors), *last])

    def probabilities(self, questions: Questions) -> np.ndarray:
        """float64 (n_asked,)."""
        answers = self.answers(questions)
        if self.gate:
            return self.gate.mix(questions, answers)
        return answers.probabilities[:, 0].astype(np.float64)

    def log_probabilities(self, block: Block) -> np.ndarray:
        """float64 (n_tokens,): the natural logarithm of each word's probability."""
        found = [self.probabilities(Questions.own_words(piece)) for piece in _pieces(block)]
        return np.log(np.concatenate([np.empty(0), *found]))

    def distribution(self, block: Block, n_words: int) -> np.ndarray:
        """float64 (n_words,): the probability of each word in place of the block's last."""
        *_, piece = _pieces(block)
        return self.probabilities(Questions.all_words_last(piece, n_words))[-n_words:]

    def to_saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A tree of type names and array names, and the arrays. A shared one is saved once.

        The gate's weights suit the predictors' constants, such as decays, which are not saved:
        changing one changes the format.
        """
        arrays: dict[str, np.ndarray] = {}
        names: dict[int, str] = {}

        def described(part: Any, name: str) -> Any:
            if isinstance(part, np.ndarray):
                name = names.setdefault(id(part), f"{name}_{len(names)}")
                arrays[name] = part
                return name
            if isinstance(part, tuple):
                return [described(each, name) for each in part]
            if is_dataclass(part):
                own = {
                    each.name: described(vars(part)[each.name], each.name) for each in fields(part)
                }
                return {"type": type(part).__name__, **own}
            return part

        return described(self, ""), arrays

    @classmethod
    def from_saved(cls, tree: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Mixture:
        shared: dict[str, Any] = {}

        def built(part: Any) -> Any:
            if isinstance(part, str):
                return arrays[part]
            if isinstance(part, list):
                return tuple(map(built, part))
            if isinstance(part, Mapping):
                own = {name: built(each) for name, each in part.items() if name != "type"}
                return shared.setdefault(repr(part), _TYPES[part["type"]](**own))
            return part

        return built(tree)


_TYPES = {
    kind.__name__: kind
    for kind in (
        *(Mixture, Gate, Followers, SetRules, Triggers),
        *(Unigram, Bigram, CloseRules, TopicalCloseRules),
    )
}


def _pieces(block: Block) -> Iterator[Block]:
    """The block's words in runs that suit the processor's cache, with long documents cut."""
    starts = block.token_offsets
    counts = -(-np.diff(starts) // LONGEST_HISTORY)
    if counts.max(initial=0) > 1:
        turns = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
        cuts = np.append(np.repeat(starts[:-1], counts) + turns * LONGEST_HISTORY, starts[-1])
        sentences = np.union1d(block.sentence_offsets, cuts)
        block = Block(block.tokens, sentences, np.searchsorted(sentences, cuts))
    for piece in block.split(len(block.tokens) // _TOKENS_AT_ONCE + 1):
        if len(piece.tokens):
            yield piece
