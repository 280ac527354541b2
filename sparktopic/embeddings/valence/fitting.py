"""From topic spaces and a lexicon to a `ValenceTable`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.embeddings.groups import TopicGroup
from sparktopic.embeddings.sentences import original_of, word_ids
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.embeddings.valence.expressions import Phrases, could_be_phrase
from sparktopic.embeddings.valence.lexicon import Lexicon
from sparktopic.embeddings.valence.modifiers import modifier_roles
from sparktopic.embeddings.valence.regression import COMMON_WORDS, Recipe, Regression
from sparktopic.embeddings.valence.table import ValenceTable
from sparktopic.text import languages
from sparktopic.text.encoder import as_column
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokeniser

#: An unrated word takes this much of the mean rating of the words with its stem.
SAME_STEM = 0.7


def fit_table(
    spaces: FittedSpaces,
    lexicon: Lexicon,
    recipe: Recipe,
    k: int | None = None,
    negations: Sequence[str] = (),
    only_for: Sequence[str] | None = None,
) -> ValenceTable:
    """Rate every word, or those of the texts `only_for`, in general and in each of `k` topics."""
    spaces, tokeniser = spaces.only(spaces.group(k).k), spaces.tokeniser
    scores = _means(lexicon.scores, _normalised(lexicon.scores.index, tokeniser))
    if only_for is not None:
        spaces = _narrowed(spaces, _strings(scores.index), _strings(only_for))
    group, n_words = spaces.group(), len(spaces.words)
    roles = modifier_roles(tokeniser.language, _normalised(negations, tokeniser))
    entries, phrases, symbols = _entries(spaces, _strings(scores.index), _strings(list(roles)))
    keys = tokeniser.normalise(entries)

    ratings = _values_of(scores, keys)
    is_stop = np.array(pc.is_in(keys, _strings(tokeniser.stop_words)))
    is_content = np.array(pc.match_substring_regex(keys, r"\pL\pL|^[^\p{Latin}\PL]")) & ~is_stop
    anchors = np.where(np.isnan(ratings) & is_content, _by_stem(scores, keys, tokeniser), ratings)

    unrelated = np.isnan(anchors[:n_words])
    regression = Regression(spaces, ratings[:n_words], unrelated, recipe)
    anchored = np.where(unrelated, 0, recipe.rating_weight).astype(np.float32)
    general = anchors.copy() if recipe.rating_weight else np.full_like(anchors, np.nan)
    general[:n_words] = (
        anchored * np.nan_to_num(anchors[:n_words]) + (1 - anchored) * regression.overall
    )
    shift_rows, shifts = _shifts(group, regression, 1 - anchored, len(entries))
    return ValenceTable(
        reader=_without_vectors(spaces, group, entries),
        phrases=phrases,
        summary={
            "rated": len(scores),
            "rated_in_spaces": int(np.isfinite(ratings[:n_words]).sum()),
            "scale": list(lexicon.scale),
        },
        ratings=ratings,
        general=general,
        counted=(is_content | np.isfinite(ratings)) & np.isfinite(general),
        roles=np.nan_to_num(_values_of(pd.Series(roles), keys)).astype(np.uint8),
        symbols=symbols[np.isfinite(general[symbols])],
        shift_rows=shift_rows,
        shifts=shifts,
    )


def _strings(words: Sequence[str] | pd.Index) -> pa.Array:
    return as_column(words).cast(pa.large_string()).fill_null("")


def _normalised(words: Sequence[str] | pd.Index, tokeniser: Tokeniser) -> list[str]:
    return tokeniser.normalise(pc.utf8_trim_whitespace(_strings(words))).to_pylist()


def _means(scores: pd.Series, keys: list[str]) -> pd.Series:
    return scores.groupby(pd.Index(keys)).mean()


def _values_of(values: pd.Series, keys: pa.Array) -> np.ndarray:
    """float32: the value of each key, or NaN."""
    rows = integers(pc.index_in(keys, _strings(values.index)))
    return np.append(values.to_numpy(), np.nan).astype(np.float32)[rows]


def _by_stem(scores: pd.Series, keys: pa.Array, tokeniser: Tokeniser) -> np.ndarray:
    if not languages.has_stemmer(tokeniser.language):
        return np.full(len(keys), np.nan, np.float32)
    means = _means(scores, languages.stem(scores.index.tolist(), tokeniser.language))
    stems = _strings(languages.stem(keys.to_pylist(), tokeniser.language))
    return SAME_STEM * _values_of(means, stems)


def _narrowed(spaces: FittedSpaces, rated: pa.Array, texts: pa.Array) -> FittedSpaces:
    """The spaces without the words that neither shape the fit nor occur in `texts`."""
    tokeniser, group = spaces.tokeniser, spaces.group()
    whole = tokeniser.normalise(pc.utf8_trim_whitespace(texts))
    wanted = pa.concat_arrays([rated, whole, original_of(spaces.tokenise(texts)).spellings])
    in_topics = np.array(pc.is_in(tokeniser.normalise(spaces.words), wanted))
    kept = in_topics | (np.arange(len(in_topics)) < COMMON_WORDS)
    rows = np.flatnonzero(in_topics[group.words])
    group = replace(
        group,
        spans=np.searchsorted(rows, group.spans),
        words=(np.cumsum(kept, dtype=np.int32) - 1)[group.words[rows]],
        counts=group.counts[rows],
        vectors=group.vectors[rows],
    )
    words = spaces.words.filter(kept)
    return FittedSpaces(words, spaces.counts[kept], spaces.vectors[kept], [group], spaces.aligned)


def _entries(
    spaces: FittedSpaces, rated: pa.Array, modifiers: pa.Array
) -> tuple[pa.Array, Phrases, np.ndarray]:
    """All entries, and the phrases and symbols among those that are `rated`."""
    part = spaces.tokenise(rated)
    block, spellings = original_of(part).block, original_of(part).spellings
    entries = pc.unique(pa.concat_arrays([spaces.words, rated, spellings, modifiers]))
    ids, tokens = integers(pc.index_in(rated, entries)), word_ids(part, entries)
    lengths = np.diff(block.token_offsets)
    is_word = (lengths == 1) & (np.append(tokens, -1)[block.token_offsets[:-1]] == ids)
    is_phrase = (lengths > 1) & could_be_phrase(rated)
    phrases = Phrases.of(tokens[np.repeat(is_phrase, lengths)], lengths[is_phrase], ids[is_phrase])
    return entries, phrases, ids[~is_word & ~is_phrase]


def _shifts(
    group: TopicGroup, regression: Regression, weights: np.ndarray, n_entries: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each entry's row, and how far each topic moves the row's word, times the word's weight."""
    adapted = np.bincount(group.words, minlength=n_entries) > 0
    rows = (np.cumsum(adapted) * adapted).astype(np.int32)
    shifts = np.zeros((adapted.sum() + 1, group.k), np.float32)
    for topic in range(group.k):
        space = group[topic]
        moved = regression.in_topic(space) - regression.overall[space.words]
        shifts[rows[space.words], topic] = weights[space.words] * moved
    return rows, shifts


def _without_vectors(spaces: FittedSpaces, group: TopicGroup, words: pa.Array) -> FittedSpaces:
    bare = replace(group.without_vectors(), model=group.model.without_sets())
    return FittedSpaces(words, bare.counts, bare.vectors, [bare], spaces.aligned)
