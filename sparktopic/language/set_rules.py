"""Following a document's topic mixture word by word, and predicting from the sets under way."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sparktopic.jit import kernel
from sparktopic.language.keys import directory_of, first_from, word_keys
from sparktopic.language.questions import Answers, Questions
from sparktopic.language.topic_rows import dot, row_sums
from sparktopic.mining.sets import WordSets
from sparktopic.text.blocks import offsets_of

# The most recent antecedents of a sentence that are kept, which bounds the time for a word.
ACTIVE = 32
# What is left, one word later, of an antecedent's weight and of the evidence for θ.
RULE_DECAY = 0.85
TOPIC_DECAY = 0.97
# How many words the prior on θ is worth.
PRIOR_WORDS = 2.0


@dataclass(frozen=True, eq=False)
class SetRules:
    """p(w | A, θ) ∝ Σₖ θₖ p(A ∪ {w} | k), averaged over the A in the sentence so far.

    One distribution comes from antecedents of one word, and one from longer ones. θ starts at
    `prior`. Each word then adds its posterior over topics, and that of the sets that it completes.

    keys : uint64 (n_nodes,), ascending, of every subset of every set
    nodes : int32 (n_nodes, 2), each one's row in `set_topics` and in `totals`, or -1
    set_topics : float32 (n_sets, k), p(set | topic)
    totals : float32 (n_proper_subsets, k), the sum of p(A ∪ {w} | topic) over w
    word_topics : float32 (n_words, k), p(word | topic)
    prior : float64 (k,), sums to 1
    shares : float64 (2,), how much a word and its sets count towards θ
    """

    keys: np.ndarray
    nodes: np.ndarray
    set_topics: np.ndarray
    totals: np.ndarray
    word_topics: np.ndarray
    prior: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls,
        sets: WordSets,
        set_topics: np.ndarray,
        word_topics: np.ndarray,
        prior: np.ndarray,
        word_weight: float,
    ) -> SetRules:
        # The padding, -1, has the key zero.
        members = np.append(word_keys(len(word_topics)), np.uint64(0))[sets.words]
        whole, sizes, width = members.sum(axis=1), sets.sizes, members.shape[1]
        subsets = [np.empty(0, np.uint64)]
        for mask in range(1, 2**width - 1):
            places = [place for place in range(width) if mask >> place & 1]
            rows = sizes > max(places[-1], len(places))
            subsets.append(members[rows][:, places].sum(axis=1))
        proper = np.unique(np.concatenate(subsets))
        keys = np.union1d(proper, whole)
        nodes = np.full((len(keys), 2), -1, np.int32)
        nodes[np.searchsorted(keys, whole), 0] = np.arange(len(sets))
        nodes[np.searchsorted(keys, proper), 1] = np.arange(len(proper))

        rule_sets, columns = np.nonzero(sets.words >= 0)
        antecedents = np.searchsorted(proper, whole[rule_sets] - members[rule_sets, columns])
        ids = rule_sets[np.argsort(antecedents, kind="stable")].astype(np.int32)
        offsets = offsets_of(np.bincount(antecedents, minlength=len(proper)))
        set_topics = np.ascontiguousarray(set_topics, np.float32)
        totals = row_sums(offsets, ids, np.ones(len(ids)), set_topics)
        shares = np.array([word_weight, 1 - word_weight], np.float64)
        return cls(keys, nodes, set_topics, totals, word_topics, prior / prior.sum(), shares)

    def follow(self, questions: Questions) -> tuple[np.ndarray, Answers]:
        """float32 (n_tokens, k), θ before each position; and the rules' answers."""
        block, answers = questions.block, questions.blank(2)
        theta = np.empty((len(block.tokens), len(self.prior)), np.float32)
        _follow(
            (block.tokens, block.sentence_offsets, block.document_offsets),
            (questions.words, questions.starts),
            (self.keys, *self._directory, self.nodes, word_keys(len(self.word_topics))),
            (self.set_topics, self.totals, self.word_topics),
            PRIOR_WORDS * self.prior,
            self.shares,
            (RULE_DECAY, TOPIC_DECAY),
            theta,
            *answers,
        )
        return theta, answers

    @cached_property
    def _directory(self) -> tuple[np.ndarray, np.uint64]:
        return directory_of(self.keys)


@kernel
def _add_posterior(
    rows: np.ndarray, row: int, theta: np.ndarray, position: int, weight: float, out: np.ndarray
) -> None:
    scale = weight / dot(rows, row, theta, position)
    for topic in range(len(out)):
        out[topic] += scale * rows[row, topic] * theta[position, topic]


@kernel
def _follow(
    text: tuple[np.ndarray, np.ndarray, np.ndarray],
    asked_about: tuple[np.ndarray, np.ndarray],
    table: tuple[np.ndarray, np.ndarray, np.uint64, np.ndarray, np.ndarray],
    topics: tuple[np.ndarray, np.ndarray, np.ndarray],
    prior: np.ndarray,
    shares: np.ndarray,
    decays: tuple[float, float],
    theta: np.ndarray,
    probabilities: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Fill in `theta` and the `Answers`. A ring holds the sentence's latest antecedents."""
    tokens, sentence_offsets, document_offsets = text
    words, starts = asked_about
    keys, directory, shift, nodes, key_of = table
    set_topics, totals, word_topics = topics
    ring_keys, ring_rows = np.empty(ACTIVE, np.uint64), np.empty(ACTIVE, np.int64)
    columns, recency, scales = np.empty(ACTIVE, np.int64), np.empty(ACTIVE), np.empty(ACTIVE)
    grown, counts, sums = np.empty(ACTIVE + 1, np.int64), np.empty(len(prior)), np.empty(2)
    for document in range(len(document_offsets) - 1):
        counts[:] = 0
        for sentence in range(document_offsets[document], document_offsets[document + 1]):
            added = 0
            for position in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
                mass = 0.0
                for topic in range(len(prior)):
                    mass += prior[topic] + counts[topic]
                for topic in range(len(prior)):
                    theta[position, topic] = (prior[topic] + counts[topic]) * (1 / mass)
                    counts[topic] *= decays[1]

                active, own, repeated = min(added, ACTIVE), key_of[tokens[position]], False
                sums[:] = 0
                for slot in range(active):
                    total = dot(totals, ring_rows[slot], theta, position)
                    scales[slot] = recency[slot] / total if total > 0 else 0
                    if total > 0:
                        sums[columns[slot]] += recency[slot]
                        evidence[position, columns[slot], 1] += 1
                    recency[slot] = max(recency[slot] * decays[0], 1e-6)
                    repeated |= ring_keys[slot] == own
                evidence[position, 0, 0], evidence[position, 1, 0] = sums[0], sums[1]

                n_grown = n_sets = 0
                for asked in range(starts[position], starts[position + 1]):
                    for slot in range(active):
                        key = ring_keys[slot] + key_of[words[asked]]
                        node = first_from(keys, directory, shift, key)
                        if node == len(keys) or keys[node] != key:
                            continue
                        if nodes[node, 0] >= 0 and scales[slot] > 0:
                            share = scales[slot] * dot(set_topics, nodes[node, 0], theta, position)
                            probabilities[asked, columns[slot]] += share / sums[columns[slot]]
                        if asked == starts[position] and not repeated:
                            grown[n_grown] = node
                            n_grown += 1
                            n_sets += nodes[node, 0] >= 0

                _add_posterior(word_topics, tokens[position], theta, position, shares[0], counts)
                node = first_from(keys, directory, shift, own)
                if not repeated and node < len(keys) and keys[node] == own:
                    grown[n_grown] = node
                    n_grown += 1
                for node in grown[:n_grown]:
                    if nodes[node, 0] >= 0:
                        weight = shares[1] / n_sets
                        _add_posterior(set_topics, nodes[node, 0], theta, position, weight, counts)
                    if nodes[node, 1] >= 0:
                        slot = added % ACTIVE
                        ring_keys[slot], ring_rows[slot] = keys[node], nodes[node, 1]
                        columns[slot], recency[slot] = keys[node] != own, 1
                        added += 1
