"""The choices that define a topic model and how it is fitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sparktopic.errors import InputError
from sparktopic.topics.seeds import SeedWords, seeded_ids

MOST_TOPICS = 4096
OPTIMIZERS = ("online", "em")
# The prior on a topic's words, as a share of an average topic, beyond which it blurs topics.
_PRIOR_SHARE = 0.05
_USUAL_TOPICS = 64


@dataclass(frozen=True)
class TopicSettings:
    """Priors are pseudo-counts, and zero means maximum likelihood.

    alpha : on each document's topics; one value, or one for each topic
    beta : on each topic's features
    word_weight : λ, the words' share of the objective; word sets have the rest
    optimizer : "online" for the tuned schedule, "em" for textbook EM
    tol : stop once a pass changes the log-likelihood per token by less than this; None leaves
        it to `tolerance`
    seed_words : words that say what chosen topics are about
    limit_beta : whether `suited_to` may lower beta
    """

    k: int = 32
    alpha: Sequence[float] = (0.1,)
    beta: float = 0.01
    learn_alpha: bool = True
    word_weight: float = 1.0
    optimizer: str = "online"
    max_iter: int = 100
    tol: float | None = None
    seed: int = 0
    seed_words: SeedWords = ()
    limit_beta: bool = False

    def __post_init__(self) -> None:
        priors_fit = all(0 <= prior <= 1e9 for prior in (*self.alpha, self.beta))
        for holds, fault in (
            (
                1 <= self.k <= MOST_TOPICS,
                f"k (--topics) is {self.k}, but a model has 1 to {MOST_TOPICS:,} topics. "
                "Choose a number in that range.",
            ),
            (
                len(self.alpha) in (1, self.k),
                f"docConcentration has {len(self.alpha)} values. Give one, or one for each of "
                f"the {self.k} topics.",
            ),
            (
                priors_fit,
                "docConcentration (--alpha) and topicConcentration (--beta) are pseudo-counts, "
                "and one is negative or huge. Give 0 or a small positive number.",
            ),
            (
                0 <= self.word_weight <= 1,
                f"wordWeight (--word-weight) is {self.word_weight}, but it is the words' share "
                "beside word sets. Give a number from 0 to 1.",
            ),
            (
                self.optimizer in OPTIMIZERS,
                f"optimizer (--optimizer) is {self.optimizer!r}. Choose 'online', the tuned "
                "schedule, or 'em', textbook EM.",
            ),
            (
                self.max_iter >= 1,
                f"maxIter (--max-iter) is {self.max_iter}, but fitting takes at least one pass. "
                "Give 1 or more.",
            ),
            (
                0 <= (self.tol or 0) < math.inf,
                f"tol (--tol) is {self.tol}. Give a small positive number, or 0 to run every pass.",
            ),
            (
                self.optimizer != "em" or not self.seed_words,
                "Textbook EM has no place for seedWords (--seed-words). Leave out the seeds, or "
                "optimizer (--optimizer).",
            ),
        ):
            if not holds:
                raise InputError(fault)
        seeded_ids(self.seed_words, self.k)

    @property
    def has_alpha(self) -> bool:
        return any(self.alpha)

    def suited_to(self, word_counts: np.ndarray) -> "TopicSettings":
        """With a lower beta if that is allowed, and the topics are many for so little text."""
        if not self.limit_beta or self.optimizer != "online":
            return self
        return replace(self, beta=min(self.beta, _PRIOR_SHARE * float(word_counts.mean()) / self.k))

    def tolerance(self, word_nonzeros: int) -> float:
        """By default, the tuned schedule stops sooner where passes cost more."""
        if self.tol is not None:
            return self.tol
        by_size = min(max(3e-10 * word_nonzeros * max(1, self.k / _USUAL_TOPICS), 2e-4), 3e-3)
        return by_size if self.optimizer == "online" else 2e-4

    def first_alpha(self, n_topics: int) -> np.ndarray:
        """The prior to start from, for `n_topics` that need not be `k`."""
        if len(self.alpha) == n_topics:
            return np.array(self.alpha, np.float64)
        return np.full(n_topics, np.mean(self.alpha))
