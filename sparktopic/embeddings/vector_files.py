"""A user's own word vectors, as the start of the global space."""

from __future__ import annotations

import bz2
import codecs
import gzip
import re
import warnings
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic import filesystems
from sparktopic.embeddings.settings import MOST_DIMENSIONS
from sparktopic.embeddings.weights import Weights
from sparktopic.errors import InputError, InputWarning
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokeniser

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_LONGEST_LINE = 1 << 20
_HEADER = re.compile(rb"\d+ \d+\s*")
_TEXT_ROW = re.compile(rb"\S+(?: [-+.\deE]+)+\s*")
# Files come in any scale; word2vec's learning rates suit vectors of about this length.
_TRAINED_LENGTH = 4.0


@dataclass(frozen=True)
class VectorFile:
    """words : Arrow strings; vectors : float32 (n_words, dimensions)."""

    words: pa.Array
    vectors: np.ndarray

    @classmethod
    def read(cls, path: str, most: int) -> VectorFile:
        """The first `most` words of word2vec's text or binary format, fastText's or GloVe's."""
        with filesystems.explained(f"read {path}"):
            place = filesystems.locate(path)
            with place.reading() as local:
                if not isinstance(place, filesystems.LocalPlace):  # gensim goes by the suffix
                    local = local.rename(local.with_suffix(PurePath(path).suffix))
                try:
                    words, vectors = _parse(local, most)
                except (ValueError, EOFError) as error:
                    raise _not_vectors(path, str(error)[:80]) from None
        if not (len(words) and 1 <= vectors.shape[1] <= MOST_DIMENSIONS):
            raise _not_vectors(path, f"it needs words with 1 to {MOST_DIMENSIONS} numbers each")
        if not np.isfinite(vectors).all():
            raise _not_vectors(path, "it holds NaN or infinity")
        return _without_garbled(path, pa.array(words, pa.large_string()), vectors)

    def extend(self, words: pa.Array, tokeniser: Tokeniser, most: int) -> pa.Array:
        """The corpus's `words`, then those that only the file has, up to `most` in all."""
        own = pc.unique(tokeniser.normalise(self.words))
        return pa.concat_arrays([words, own.filter(pc.invert(pc.is_in(own, words)))])[:most]

    def start(self, words: pa.Array, tokeniser: Tokeniser, seed: int) -> tuple[Weights, np.ndarray]:
        """Weights for `words`, and which of them are random because the file lacks the word."""
        normalised = pc.index_in(words, tokeniser.normalise(self.words))
        rows = integers(pc.coalesce(pc.index_in(words, self.words), normalised))
        weights = Weights.random(len(words), self.vectors.shape[1], seed)
        scale = _TRAINED_LENGTH / (np.linalg.norm(self.vectors, axis=1).mean() or 1)
        weights.inputs[rows >= 0] = self.vectors[rows[rows >= 0]] * scale
        return weights, rows < 0


def _parse(path: Path, most: int) -> tuple[list[str], np.ndarray]:
    """Bytes of a word that are not UTF-8 become U+FFFD."""
    from gensim.models import KeyedVectors

    with _OPENERS.get(path.suffix, open)(path, "rb") as file, TemporaryDirectory() as folder:
        lines = filter(None, map(_tidied, iter(partial(file.readline, _LONGEST_LINE), b"")))
        first, second = next(lines, b""), next(lines, b"")
        has_header = bool(_HEADER.fullmatch(first))
        if not has_header and not _TEXT_ROW.fullmatch(first):
            raise ValueError("its first line is neither two counts, nor a word and its numbers")
        is_text = not has_header or (
            _TEXT_ROW.fullmatch(second) and len(second.split()) == 1 + int(first.split()[1])
        )
        if is_text:
            path = Path(folder, "tidied")
            with path.open("wb") as copy:
                rows = islice(chain([first, second], lines), most + has_header)
                copy.writelines(row + b"\n" for row in rows if row)
        loaded = KeyedVectors.load_word2vec_format(
            str(path),
            binary=not is_text,
            no_header=not has_header,
            limit=most,
            unicode_errors="replace",
        )
    size = len(loaded.key_to_index)  # a repeated word leaves an empty row at the end
    return loaded.index_to_key[:size], loaded.vectors[:size]


def _tidied(line: bytes) -> bytes:
    """A line of text as gensim needs it: single spaces, decimal points and no byte-order mark."""
    word, *numbers = line.removeprefix(codecs.BOM_UTF8).split() or [b""]
    return b" ".join([word, b" ".join(numbers).replace(b",", b".")]).strip()


def _without_garbled(path: str, words: pa.Array, vectors: np.ndarray) -> VectorFile:
    """word2vec itself cuts long words in mid-character, so such words are no reason to stop."""
    garbled = pc.match_substring(words, "\ufffd")
    if not pc.any(garbled).as_py():
        return VectorFile(words, vectors)
    if pc.all(garbled).as_py():
        raise _not_vectors(path, "its words are not UTF-8")
    warnings.warn(
        f"{path} has words that are not UTF-8, such as {words.filter(garbled)[0].as_py()!r}. "
        "They were left out. To use them, save the file as UTF-8.",
        InputWarning,
        stacklevel=2,
    )
    kept = ~np.array(garbled)
    return VectorFile(words.filter(kept), vectors[kept])


def _not_vectors(path: str, fault: str) -> InputError:
    return InputError(
        f"{path} is not a file of word vectors: {fault}. Set initialVectors (--vectors) to a file "
        "in word2vec's text or binary format, as gensim's save_word2vec_format writes."
    )
