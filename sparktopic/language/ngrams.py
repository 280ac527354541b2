"""Predictors from counts of words and of what follows them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparktopic.language.followers import Followers, words_before
from sparktopic.language.questions import Answers, Questions
from sparktopic.language.topic_rows import mixed, per_word, row_sums

# Taken off every count of a close rule, since rare ones overstate.
DISCOUNT = 0.75


def witten_bell_unigram(counts: np.ndarray) -> np.ndarray:
    """float64 (n_words,): the counts, interpolated with the uniform distribution."""
    types = np.count_nonzero(counts)
    return (counts + types / len(counts)) / (counts.sum() + types)


@dataclass(frozen=True, eq=False)
class Unigram:
    """One distribution for each topic, mixed by θ; or one for every history.

    probabilities : float32 (n_words, k or 1), columns sum to 1
    """

    probabilities: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray) -> Unigram:
        weights = weights.reshape(len(weights), -1).astype(np.float64)
        return cls(np.ascontiguousarray(weights / weights.sum(axis=0), np.float32))

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        answers = questions.blank(1)
        answers.evidence[:, 0, 0] = 1
        if self.probabilities.shape[1] == 1:
            answers.probabilities[:] = self.probabilities[questions.words]
        else:
            mixtures = per_word(questions, theta)
            answers.probabilities[:, 0] = mixed(self.probabilities, questions.words, mixtures)
            answers.evidence[:, 0, 1] = 10 * np.einsum("ij,ij->i", theta, theta)
        return answers


@dataclass(frozen=True, eq=False)
class Bigram:
    """Interpolated Witten-Bell. The counts of pruned followers go to the unigram.

    unigram : float64 (n_words,)
    masses : int64 (n_words + 1,), each word's followers plus its distinct ones, before pruning
    """

    followers: Followers
    unigram: np.ndarray
    masses: np.ndarray

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        n_words = len(self.unigram)
        counts, seen = self.followers.look_up(questions, n_words)
        masses = self.masses[words_before(questions.block, 1, n_words)].clip(1)
        rest = per_word(questions, masses - seen[:, 0]) * self.unigram[questions.words]
        answers = questions.blank(1)
        answers.probabilities[:, 0] = (counts + rest) / per_word(questions, masses)
        answers.evidence[:, 0, 0], answers.evidence[:, 0, 1] = masses, seen[:, 1]
        return answers


@dataclass(frozen=True, eq=False)
class CloseRules:
    """Rules A ⇒ w whose A stands at fixed places just before w: p(w | A) ∝ discounted count."""

    followers: Followers
    n_words: int

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        counts, seen = self.followers.look_up(questions, self.n_words)
        return _shares(questions, (counts - DISCOUNT).clip(0), seen @ [1, -DISCOUNT], seen)


@dataclass(frozen=True, eq=False)
class TopicalCloseRules:
    """Close rules of one word a, rescaled by topic: p(w | a, θ) ∝ count · Σₖ θₖ lift(w, k).

    lifts : float32 (n_words, k), how much likelier each topic makes each word
    totals : float32 (n_words + 1, k), each antecedent's sum over w, which normalises exactly
    """

    followers: Followers
    lifts: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, followers: Followers, lifts: np.ndarray) -> TopicalCloseRules:
        offsets = followers.offsets(len(lifts))
        totals = row_sums(offsets, followers.words, followers.counts - DISCOUNT, lifts)
        return cls(followers, lifts, totals)

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        n_words = len(self.lifts)
        counts, seen = self.followers.look_up(questions, n_words)
        before = words_before(questions.block, self.followers.pattern[0], n_words)
        totals = mixed(self.totals, before, theta)
        lifts = mixed(self.lifts, questions.words, per_word(questions, theta))
        evidence = np.column_stack([totals, seen[:, 1]])
        return _shares(questions, (counts - DISCOUNT).clip(0) * lifts, totals, evidence)


def _shares(
    questions: Questions, weights: np.ndarray, totals: np.ndarray, evidence: np.ndarray
) -> Answers:
    shares = weights / per_word(questions, np.where(totals > 0, totals, 1))
    return Answers(shares.astype(np.float32)[:, None], evidence.astype(np.float32)[:, None])
