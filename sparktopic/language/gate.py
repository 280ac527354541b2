"""Mixture weights that depend on the history: a softmax over one small hidden layer.

Its inputs are each distribution's evidence, how well each predicted the last words, and the place
in the sentence and the document. It never sees which words those were.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.language.questions import Answers, Questions
from sparktopic.language.topic_rows import per_word

HIDDEN = 32
EPOCHS = 6
FEWEST_STEPS = 500
BATCH = 128
RATE = 0.01
# The precision of a normal prior on the layers' weights, which keeps them near zero on little text.
PRECISION = 10.0
# What is left of a distribution's record one word later, in the short and in the long run.
_MEMORIES = (0.4, 0.93)
# The first distribution never abstains and gives no word zero. It always has this much weight.
_FLOOR = 1e-3


@dataclass(frozen=True, eq=False)
class Gate:
    """The last row of each layer is its bias.

    first : float32 (n_inputs + 1, HIDDEN)
    second : float32 (columns, HIDDEN + 1), transposed
    """

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def fit(cls, questions: Questions, answers: Answers, seed: int) -> Gate:
        """Maximise the likelihood of held-out words, with Adam."""
        inputs, columns = _inputs(questions, answers), answers.probabilities.shape[1]
        random = np.random.default_rng(seed % (1 << 63))
        first = random.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1], HIDDEN))
        gate = cls(first.astype(np.float32), np.zeros((columns, HIDDEN + 1), np.float32))
        if columns > 1:
            epochs = max(EPOCHS, -(-FEWEST_STEPS * BATCH // len(inputs)))
            order = random.permutation(epochs * len(inputs)) % len(inputs)
            penalty = PRECISION / len(inputs)
            _train(inputs, *answers, order, RATE, penalty, gate.first, gate.second)
        return gate

    def mix(self, questions: Questions, answers: Answers) -> np.ndarray:
        """float64 (n_asked,): the model's probability of each asked word."""
        weights = _weights(_inputs(questions, answers), answers.evidence, self.first, self.second)
        shares = np.einsum("ij,ij->i", per_word(questions, weights), answers.probabilities)
        return (1 - _FLOOR) * shares.astype(np.float64) + _FLOOR * answers.probabilities[:, 0]


def _inputs(questions: Questions, answers: Answers) -> np.ndarray:
    """float32 (n_tokens, 4 · columns + 4), with ones last."""
    block = questions.block
    n_tokens, columns, _ = answers.evidence.shape
    inputs = np.ones((n_tokens, 4 * columns + 4), np.float32)
    _records(answers.probabilities, questions.starts, block.token_offsets, inputs)
    amounts = np.log(1 + answers.evidence.reshape(n_tokens, 2 * columns))
    np.multiply(amounts, 0.4, out=inputs[:, 2 * columns : -4])
    for column, offsets in ((-4, block.token_offsets), (-3, block.sentence_offsets)):
        places = np.arange(n_tokens) - np.repeat(offsets[:-1], np.diff(offsets))
        inputs[:, column] = 0.4 * np.log1p(places.clip(max=1000))
    inputs[:, -2] = places == 0
    return inputs


@kernel
def _records(
    probabilities: np.ndarray, starts: np.ndarray, token_offsets: np.ndarray, out: np.ndarray
) -> None:
    """Fill the first columns of `out` with each distribution's share of earlier words' mass."""
    columns = probabilities.shape[1]
    for document in range(len(token_offsets) - 1):
        for position in range(token_offsets[document], token_offsets[document + 1]):
            if position == token_offsets[document]:
                out[position, : 2 * columns] = 0
                continue
            asked, total = starts[position - 1], 0.0
            for column in range(columns):
                total += probabilities[asked, column]
            for run in range(2):
                kept = _MEMORIES[run]
                scale = (1 - kept) * 4 / total
                for column in range(columns):
                    at = run * columns + column
                    record = kept * out[position - 1, at] + scale * probabilities[asked, column]
                    out[position, at] = record if record > 1e-9 else 0


@kernel
def _forward(
    inputs: np.ndarray,
    evidence: np.ndarray,
    row: int,
    first: np.ndarray,
    second: np.ndarray,
    hidden: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill in `hidden` (HIDDEN + 1,) and `weights` (columns,) for one position."""
    hidden[:] = 0
    for index in range(inputs.shape[1]):
        value = inputs[row, index]
        for unit in range(first.shape[1]):
            hidden[unit] += value * first[index, unit]
    for unit in range(HIDDEN):
        hidden[unit] = max(hidden[unit], np.float32(0))
    hidden[HIDDEN] = 1
    top, total = np.float32(-np.inf), np.float32(0)
    for column in range(len(weights)):
        score = np.float32(0)
        for unit in range(len(hidden)):
            score += second[column, unit] * hidden[unit]
        weights[column] = score if evidence[row, column, 0] > 0 else -np.inf
        top = max(top, weights[column])
    for column in range(len(weights)):
        weights[column] = np.exp(weights[column] - top)
        total += weights[column]
    for column in range(len(weights)):
        weights[column] /= total


@kernel
def _weights(
    inputs: np.ndarray, evidence: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """float32 (n_tokens, columns); rows sum to 1 over the columns that do not abstain."""
    weights = np.empty((len(inputs), len(second)), np.float32)
    hidden = np.empty(HIDDEN + 1, np.float32)
    for row in range(len(inputs)):
        _forward(inputs, evidence, row, first, second, hidden, weights[row])
    return weights


@kernel
def _adam(layer: np.ndarray, state: np.ndarray, step: int, rate: float, penalty: float) -> None:
    """Take one step. `state` has the batch's gradient, which is cleared, and two moments."""
    rate *= np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
    for i in range(layer.shape[0]):
        for j in range(layer.shape[1]):
            gradient = state[0, i, j] / BATCH - penalty * layer[i, j]
            state[0, i, j] = 0
            state[1, i, j] += 0.1 * (gradient - state[1, i, j])
            state[2, i, j] += 0.01 * (gradient**2 + 1e-12 - state[2, i, j])
            moved = layer[i, j] + rate * state[1, i, j] / np.sqrt(state[2, i, j])
            layer[i, j] = moved if abs(moved) > 1e-12 else 0  # subnormal numbers are slow


@kernel
def _train(
    inputs: np.ndarray,
    probabilities: np.ndarray,
    evidence: np.ndarray,
    order: np.ndarray,
    rate: float,
    penalty: float,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    """Update both layers in place, over the rows in `order`, at a rate that falls to zero."""
    first_state = np.zeros((3, *first.shape), np.float32)
    second_state = np.zeros((3, *second.shape), np.float32)
    hidden, back = np.empty(HIDDEN + 1, np.float32), np.empty(HIDDEN + 1, np.float32)
    weights = np.empty(len(second), np.float32)
    for done in range(len(order)):
        row = order[done]
        _forward(inputs, evidence, row, first, second, hidden, weights)
        total = np.float32(1e-20)
        for column in range(len(weights)):
            total += weights[column] * probabilities[row, column]
        back[:] = 0
        for column in range(len(weights)):
            error = weights[column] * probabilities[row, column] / total - weights[column]
            for unit in range(len(hidden)):
                second_state[0, column, unit] += error * hidden[unit]
                back[unit] += error * second[column, unit]
        for unit in range(HIDDEN):
            back[unit] *= hidden[unit] > 0
        for index in range(inputs.shape[1]):
            value = inputs[row, index]
            for unit in range(first.shape[1]):
                first_state[0, index, unit] += value * back[unit]
        if (done + 1) % BATCH == 0:
            step, now = (done + 1) // BATCH, rate * (1 - done / len(order))
            _adam(first, first_state, step, now, penalty)
            _adam(second, second_state, step, now, penalty)
