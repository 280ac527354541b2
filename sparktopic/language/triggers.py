"""Predictors in which every earlier word of the document votes, recent ones the most."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.language.questions import Answers, Questions
from sparktopic.language.topic_rows import dot, row_sums
from sparktopic.mining.sets import WordSets
from sparktopic.text.blocks import offsets_of

# What is left of a vote one word later. Each rate gives one distribution.
DECAYS = (0.9, 0.99, 1.0)
# A word votes for this many others at most, which bounds the time that it takes to score.
PARTNERS = 256
# A word's votes are divided by their sum to this power: a common word has stronger pairs.
DAMPING = 0.8
_RESCALE_AT = 1e100


@dataclass(frozen=True, eq=False)
class Triggers:
    """p(w | history, θ) ∝ Σ over earlier words a of decay^age · vote(a, w) · Σₖ θₖ lift(w, k).

    offsets, words, votes : int64 (n_words + 1,), int32 and float64, each word's votes as CSR
    lifts : float32 (n_words, k or 1)
    totals : float32 (n_words, k or 1), each word's votes times the lifts, which normalises exactly
    """

    offsets: np.ndarray
    words: np.ndarray
    votes: np.ndarray
    lifts: np.ndarray
    totals: np.ndarray

    @classmethod
    def of_pairs(cls, pairs: WordSets, lifts: np.ndarray) -> Triggers:
        """Each word votes for its partners, by PKL; never for itself. `pairs` are best first."""
        pairs = pairs.take(pairs.pkl > 0)
        voters, words = pairs.words[:, :2].ravel(), pairs.words[:, 1::-1].ravel()
        votes = np.repeat(pairs.pkl, 2)
        # NumPy sorts 16-bit integers by radix.
        order = np.argsort(voters.astype(np.min_scalar_type(len(lifts))), kind="stable")
        sizes = np.bincount(voters, minlength=len(lifts))
        order = order[np.arange(len(order)) - np.repeat(offsets_of(sizes)[:-1], sizes) < PARTNERS]
        voters, words, votes = voters[order], words[order], votes[order]
        votes /= votes.mean() if len(votes) else 1
        votes /= np.bincount(voters, votes)[voters] ** DAMPING
        offsets = offsets_of(sizes.clip(max=PARTNERS))
        return cls(offsets, words, votes, lifts, row_sums(offsets, words, votes, lifts))

    @classmethod
    def cache(cls, n_words: int) -> Triggers:
        """Each word votes for itself: the document's own word counts."""
        words, ones = np.arange(n_words, dtype=np.int32), np.ones((n_words, 1), np.float32)
        return cls(np.arange(n_words + 1), words, np.ones(n_words), ones, ones)

    def answer(self, questions: Questions, theta: np.ndarray) -> Answers:
        if self.lifts.shape[1] == 1:
            theta = np.ones((len(theta), 1), np.float32)
        block, answers = questions.block, questions.blank(len(DECAYS))
        asked = block.tokens, block.token_offsets, questions.words, questions.starts, theta
        _vote(
            *asked, self.offsets, self.words, self.votes, self.lifts, self.totals, DECAYS, *answers
        )
        return answers


@kernel
def _vote(
    tokens: np.ndarray,
    token_offsets: np.ndarray,
    asked_words: np.ndarray,
    starts: np.ndarray,
    theta: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    votes: np.ndarray,
    lifts: np.ndarray,
    totals: np.ndarray,
    decays: tuple[float, ...],
    probabilities: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Fill in the `Answers`. Old votes stay as they are, and new ones grow by `scales`."""
    n_rates, k = len(decays), lifts.shape[1]
    received, sums = np.zeros((len(lifts), n_rates)), np.empty((n_rates, k))
    scales, norms = np.empty(n_rates), np.empty(n_rates)
    for document in range(len(token_offsets) - 1):
        first, end = token_offsets[document], token_offsets[document + 1]
        sums[:], scales[:], cast = 0, 1, 0
        for position in range(first, end):
            for rate in range(n_rates):
                norm = 0.0
                for topic in range(k):
                    norm += sums[rate, topic] * theta[position, topic]
                amount = np.float32(norm / scales[rate])
                norms[rate] = 1 / norm if amount > 1e-20 else 0
                evidence[position, rate, 0] = amount if amount > 1e-20 else 0
            for asked in range(starts[position], starts[position + 1]):
                word = asked_words[asked]
                lift = dot(lifts, word, theta, position)
                for rate in range(n_rates):
                    probabilities[asked, rate] = received[word, rate] * lift * norms[rate]

            voter = tokens[position]
            for rate in range(n_rates):
                scales[rate] /= decays[rate]
                if scales[rate] > _RESCALE_AT:
                    for word in range(len(received)):
                        received[word, rate] /= scales[rate]
                    for topic in range(k):
                        sums[rate, topic] /= scales[rate]
                    scales[rate] = 1
                for topic in range(k):
                    sums[rate, topic] += scales[rate] * totals[voter, topic]
            cast += offsets[voter + 1] - offsets[voter]
            for entry in range(np.uint64(offsets[voter]), np.uint64(offsets[voter + 1])):
                partner, vote = np.uint32(words[entry]), votes[entry]
                for rate in range(len(decays)):
                    received[partner, rate] += scales[rate] * vote
        if 4 * cast > len(received):
            received[:] = 0
        else:
            for voter in tokens[first:end]:
                for entry in range(offsets[voter], offsets[voter + 1]):
                    received[words[entry]] = 0
