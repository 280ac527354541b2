"""Two views of the same original sentences: the spaces' word ids, and a topic model's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.text import languages
from sparktopic.text.blocks import Block
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokenised, Tokeniser
from sparktopic.text.vocabulary import Vocabulary


def original_of(part: Tokenised) -> Tokenised:
    """The unstemmed sentences of a part that was tokenised with `original=True`."""
    assert part.original is not None
    return part.original


def word_ids(part: Tokenised, words: pa.Array) -> np.ndarray:
    """int32: the position in `words` of each original token, or -1."""
    original = original_of(part)
    return integers(pc.index_in(original.spellings, words))[original.block.tokens]


def term_block(part: Tokenised, vocabulary: Vocabulary) -> Block:
    """The documents as a topic model's ids."""
    return original_of(part).block.without_negatives(term_ids(part, vocabulary))


def term_ids(part: Tokenised, vocabulary: Vocabulary) -> np.ndarray:
    """int32: a topic model's id of each original token; -1 for a stop word or an unknown one."""
    ids = np.append(vocabulary.ids(part.terms)[part.term_of], np.int32(-1))
    return ids[part.kept_as][original_of(part).block.tokens]


def families(words: pa.Array, tokeniser: Tokeniser) -> np.ndarray:
    """int32: one number for all words with one stem, if the tokeniser stems."""
    if not tokeniser.stem:
        return np.arange(len(words), dtype=np.int32)
    stems = pa.array(languages.stem(words.to_pylist(), tokeniser.language), pa.large_string())
    return integers(stems.dictionary_encode().indices)


def by_sentence(block: Block) -> Block:
    """The same tokens, with each sentence as a document of its own."""
    return Block(block.tokens, block.sentence_offsets, np.arange(block.n_sentences + 1))
