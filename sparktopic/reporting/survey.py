"""What the report needs from a corpus. Text is read once, and results have a bounded size."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.hashing import hash_rows
from sparktopic.partitions import Partitions
from sparktopic.reporting.groups import Grouping, choose_grouping, cleaned
from sparktopic.reporting.masking import READ
from sparktopic.text.blocks import offsets_of
from sparktopic.text.strings import hash_strings
from sparktopic.topics import quality
from sparktopic.topics.counts import Counts, is_vectors
from sparktopic.topics.fitted import FittedTopics

TYPICAL = 5
_SAMPLE = 20_000
# A typical document gives the topic at least this share. Its rank comes from that share times
# words / (words + _SHORT), because three words on one topic show little.
_LEAST_SHARE = 0.1
_SHORT = 20
# Mixtures are kept as whole multiples of 1 / _ONE, whose sums do not depend on their order.
_ONE = np.iinfo(np.uint16).max
# Without documents, a group's name must not point at one of them.
_FEWEST_IN_GROUP = 3
_STRINGS = ("id", "title", "text")


@dataclass(frozen=True)
class Picks:
    """The best rows so far.

    typical : `topic`, `score`, `key`, `tie`, `share`, and the start of `id`, `title` and `text`
    sample : `draw` and `value`, from the column to group by
    """

    typical: pd.DataFrame
    sample: pd.DataFrame

    def merge(self, other: Picks) -> Picks:
        typical = pd.concat([self.typical, other.typical])
        return Picks(_most_typical(typical), _lowest_draws(pd.concat([self.sample, other.sample])))


@dataclass(frozen=True)
class Piece:
    """Some documents after reading. All but `tallies` is about those with a known word.

    mixtures : uint16 (n, k), in units of 1 / _ONE
    main : (n,), each document's likeliest topic
    values : Arrow strings (n,), of the column to group by
    tallies : the documents with no known word; and the words of all, and those that are unknown
    """

    words: Counts
    mixtures: np.ndarray
    main: np.ndarray
    values: pa.Array
    tallies: tuple[int, int, int]
    picks: Picks


@dataclass(frozen=True)
class Survey:
    """A corpus as a model sees it. Without a grouping, all documents are in one group.

    sizes : int64 (n_groups,), documents with a known word
    sums : float64 (n_groups, k), their mixtures added up
    main : int64 (k,), the documents whose likeliest topic each one is
    present : int64 (k,), the documents that give each topic at least a tenth
    unknown_share : of all words but stop words, those that the model does not know
    """

    n_empty: int
    sizes: np.ndarray
    sums: np.ndarray
    main: np.ndarray
    present: np.ndarray
    coherence: np.ndarray
    typical: pd.DataFrame
    grouping: Grouping | None
    unknown_share: float = 0


def read_piece(model: FittedTopics, with_documents: bool, rows: pa.StructArray) -> Piece:
    """Count and infer `rows`, which have `text` and may have the strings `id`, `title`, `by`."""
    columns = dict(zip((field.name for field in rows.type), rows.flatten(), strict=True))
    counts, n_words, n_unknown = _counted(model, columns["text"])
    known = np.diff(counts.indptr) > 0
    counts, places = counts.take(known), np.flatnonzero(known)
    theta, words = model.mixtures(counts), counts.below(model.n_words)
    absent = pa.nulls(len(rows), pa.large_string())
    values = cleaned(columns.get("by", absent)).take(places)

    row, topic = np.nonzero((theta >= _LEAST_SHARE) & with_documents)
    lengths = np.diff(offsets_of(words.values.round().astype(np.int64))[words.indptr])
    strings = {name: _start(columns.get(name, absent)).take(places) for name in _STRINGS}
    candidates = {
        "topic": topic,
        "score": theta[row, topic] * (lengths / (lengths + _SHORT))[row],
        "key": words.keys[row],
        "tie": _hashes(*map(hash_strings, strings.values()))[row],
        "share": theta[row, topic],
    }
    typical = _most_typical(pd.DataFrame(candidates, index=row))
    texts = {name: each.take(typical.index.values).to_pylist() for name, each in strings.items()}
    typical = typical.assign(**texts).astype(dict.fromkeys(_STRINGS, object))

    draws = _hashes(words.keys, hash_strings(values.fill_null("")))
    sample = pd.DataFrame({"draw": draws, "value": values.to_pandas()}).dropna()
    picks = Picks(typical, _lowest_draws(sample))
    mixtures = np.rint(theta * _ONE).astype(np.uint16)
    tallies = len(rows) - len(places), n_words, n_unknown
    return Piece(words, mixtures, theta.argmax(axis=1), values, tallies, picks)


def _counted(model: FittedTopics, texts: pa.Array) -> tuple[Counts, int, int]:
    """The features, the number of words less stop words, and how many of those are unknown."""
    if is_vectors(texts.type):
        return model.count(texts), 0, 0
    part = model.encoder.tokeniser(texts)
    is_unknown = (model.encoder.vocabulary.ids(part.terms) < 0)[part.term_of]
    tokens = part.block.tokens
    counts = model.count_block(model.encoder.encode(part))
    return counts, len(tokens), int(np.count_nonzero(is_unknown[tokens]))


def survey(
    pieces: Partitions[Piece], model: FittedTopics, by: str | None, with_documents: bool
) -> Survey:
    """Pick, add up and score. `by` names the column that the pieces' values come from."""
    progress.report("Inferring topics")
    pieces = pieces.cache()
    try:
        own = pieces.map_partitions(lambda items: _merged(piece.picks for piece in items))
        # One task merges the partitions' picks, so that the driver gets a single copy.
        picks = own.map(lambda each: (0, each)).shuffle(1).map_partitions(_merged).collect()
        grouping = None
        if by is not None and picks:
            sample = pa.array(picks[0].sample["value"].tolist(), pa.large_string())
            grouping = choose_grouping(sample, by, 1 if with_documents else _FEWEST_IN_GROUP)
        progress.report("Adding up")
        totals, (n_empty, n_words, n_unknown) = _totals(pieces, model.k, grouping)
        sizes = totals[:-2, -1]
        if not sizes.sum():
            raise InputError(
                f"None of the corpus's {n_empty:,} documents has a word that the model knows. "
                "Check that it is not empty, and that it has the model's language and the right "
                "text column."
            )
        top_words = model.top_words(quality.COHERENCE_WORDS)
        scores = quality.coherence(pieces.map(lambda each: each.words), top_words, model.n_words)
    finally:
        pieces.release()
    sums, (present, main) = totals[:-2, :-1] / _ONE, totals[-2:, :-1]
    typical, unknown = picks[0].typical, n_unknown / max(n_words, 1)
    return Survey(n_empty, sizes, sums, main, present, scores.npmi, typical, grouping, unknown)


def _totals(
    pieces: Partitions[Piece], k: int, grouping: Grouping | None
) -> tuple[np.ndarray, list[int]]:
    """int64 rows with each group's mixtures and size, `present` and `main`; and the tallies."""
    from scipy.sparse import csr_array

    n_groups = len(grouping) if grouping else 1

    def add_up(items: Iterator[Piece]) -> np.ndarray:
        totals, tallies = np.zeros((n_groups + 2, k + 1), np.int64), np.zeros(3, np.int64)
        for piece in items:
            n = len(piece.main)
            groups = grouping(piece.values) if grouping else np.zeros(n, np.int64)
            members = csr_array((np.ones(n, np.int64), (groups, np.arange(n))), (n_groups, n))
            totals[:-2, :-1] += members @ piece.mixtures
            totals[:-2, -1] += np.bincount(groups, minlength=n_groups)
            totals[-2, :-1] += (piece.mixtures >= _LEAST_SHARE * _ONE).sum(axis=0)
            totals[-1, :-1] += np.bincount(piece.main, minlength=k)
            tallies += piece.tallies
        return np.append(totals, tallies)

    summed = pieces.sum(add_up)
    return summed[:-3].reshape(-1, k + 1), summed[-3:].tolist()


def _merged(picks: Iterable[Picks]) -> Iterator[Picks]:
    """All of `picks` as one, unless there are none."""
    rest = iter(picks)
    for first in rest:
        yield reduce(Picks.merge, rest, first)


def _most_typical(candidates: pd.DataFrame) -> pd.DataFrame:
    """Each topic's best documents, in order. Of those with the same words, one stays."""
    ranked = candidates.sort_values(["score", "key", "tie"], ascending=False)
    return ranked.drop_duplicates(["topic", "key"]).groupby("topic").head(TYPICAL)


def _lowest_draws(sample: pd.DataFrame) -> pd.DataFrame:
    return sample.drop_duplicates("draw").sort_values("draw").head(_SAMPLE)


def _hashes(*columns: np.ndarray) -> np.ndarray:
    rows = np.column_stack(columns)
    return hash_rows(rows.ravel(), np.arange(len(rows) + 1) * len(columns), 0)


def _start(column: pa.Array) -> pa.Array:
    """The first characters of texts or joined tokens. Count vectors have none."""
    if is_vectors(column.type) or pa.types.is_null(column.type):
        column = pa.nulls(len(column))
    elif pa.types.is_nested(column.type):
        column = _joined(column)
    return pc.utf8_slice_codeunits(column.cast(pa.large_string()).fill_null(""), 0, READ)


def _joined(lists: pa.Array) -> pa.Array:
    items = lists.flatten()
    items = _joined(items) if pa.types.is_nested(items.type) else items.cast(pa.large_string())
    offsets = offsets_of(np.array(pc.list_value_length(lists).fill_null(0)))
    whole = pa.LargeListArray.from_arrays(offsets, items.fill_null(""))
    return pc.binary_join(whole, pa.scalar(" ", pa.large_string()))
