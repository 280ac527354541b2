"""PKL, and whether a set says more than its subsets do."""

import numpy as np

from sparktopic.hashing import mix
from sparktopic.jit import kernel
from sparktopic.mining.rows import empty_slots
from sparktopic.mining.sets import WordSets
from sparktopic.mining.transactions import Census

# A word adds nothing to the rest of a set if it is hardly more likely there than anywhere,
MIN_LIFT = 1.5
# or, in a set of three or more, if it usually is there anyway.
MAX_CONFIDENCE = 0.6


def score(
    sets: WordSets, subsets: WordSets, census: Census, clean: bool, last_only: bool = False
) -> WordSets:
    """Raise each set's PKL to that of its best rule A => w whose A is one word or in `subsets`.

    `clean` drops the sets in which such a w adds nothing. `last_only` tries no w but the last.
    """
    pkl, informative = sets.pkl.copy(), np.ones(len(sets), bool)
    _score_rules(
        sets.words,
        sets.counts,
        subsets.words,
        subsets.counts,
        empty_slots(len(subsets)),
        census.word_counts,
        census.sentences,
        last_only,
        pkl,
        informative,
    )
    scored = WordSets(sets.words, sets.counts, pkl)
    return scored.take(informative) if clean else scored


def pkl_ceiling(sets: WordSets, census: Census) -> np.ndarray:
    """p(S) log(1 / min p(w)), which no rule of S can beat, with a margin for rounding."""
    counts = np.append(census.word_counts, census.sentences)  # padding reads the last entry
    rarest = counts[sets.words[:, 0]]
    for column in sets.words.T[1:]:
        np.minimum(rarest, counts[column], out=rarest)
    return sets.counts / census.sentences * (np.log(census.sentences / rarest) + 1e-9)


@kernel
def _word_hash(word: int) -> int:
    """56 bits, so that the hashes of a set's words add up without overflow."""
    return int(np.int64(mix(np.uint64(0), np.uint64(word)) >> np.uint64(8)))


@kernel
def _score_rules(
    words: np.ndarray,
    counts: np.ndarray,
    subsets: np.ndarray,
    subset_counts: np.ndarray,
    slots: np.ndarray,
    word_counts: np.ndarray,
    n_sentences: int,
    last_only: bool,
    pkl: np.ndarray,
    informative: np.ndarray,
) -> None:
    """Raise `pkl` and clear `informative`, float64 and bool (n_sets,), in place.

    words, subsets : int32 (n_sets, max_size) and (n_subsets, max_size), as in `WordSets`
    slots : an empty hash table for the subsets
    """
    width, last_slot = words.shape[1], len(slots) - 1
    # A set's hash is the sum of its words' hashes, so leaving a word out is one subtraction.
    for row in range(len(subsets)):
        total = 0
        for column in range(width):
            if subsets[row, column] >= 0:
                total += _word_hash(subsets[row, column])
        slot = total & last_slot
        while slots[slot] >= 0:
            slot = (slot + 1) & last_slot
        slots[slot] = row

    for row in range(len(words)):
        size = total = 0
        while size < width and words[row, size] >= 0:
            total += _word_hash(words[row, size])
            size += 1
        count, best_lift = float(counts[row]), 0.0
        for left_out in range(size - 1 if last_only else 0, size):
            word = words[row, left_out]
            rest = word_counts[words[row, 1 - left_out]] if size == 2 else 0
            slot = (total - _word_hash(word)) & last_slot
            while rest == 0 and slots[slot] >= 0:
                other = slots[slot]
                same = subsets[other, size - 1] < 0
                for column in range(size - 1):
                    same &= subsets[other, column] == words[row, column + (column >= left_out)]
                if same:
                    rest = subset_counts[other]
                slot = (slot + 1) & last_slot
            if rest:
                lift = count * n_sentences / (float(rest) * word_counts[word])
                best_lift = max(best_lift, lift)
                if lift < MIN_LIFT or (size > 2 and count > MAX_CONFIDENCE * rest):
                    informative[row] = False
        if best_lift:
            pkl[row] = max(pkl[row], count / n_sentences * np.log(best_lift))
