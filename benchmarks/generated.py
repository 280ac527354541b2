"""Large corpora made from enwiki's text. Each is a folder of Parquet files, made once."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparktopic.partitions import local_cores
from sparktopic.text.blocks import offsets_of

_SWAPPED = 0.15
# One long word in so many is a new word, of its copy's own.
_NEW_WORDS = 40
_LONG_WORD = 7
ROW_GROUP_BYTES = 16 << 20


def enlarged(enwiki: Path, folder: Path, copies: int = 10) -> Path:
    """Copies in which 15% of the plain words give way to others of the same article.

    So nearly all sentences differ. Each copy also respells some long words, so that the vocabulary
    grows with the corpus.
    """

    def make(texts: pa.Array, file: int) -> Iterator[pa.Array]:
        words, offsets = _words(texts)
        plain = np.flatnonzero(pc.utf8_is_alpha(words))
        bounds = np.searchsorted(plain, offsets)
        owners = np.repeat(np.arange(len(texts)), np.diff(bounds))
        coded = words.dictionary_encode()
        spellings, ids = coded.dictionary, coded.indices.to_numpy()
        is_long = np.array(pc.utf8_length(spellings)) >= _LONG_WORD
        for copy in range(copies):
            random, own = np.random.default_rng([copy, file]), ids.copy()
            chosen = np.flatnonzero(random.random(len(plain)) < _SWAPPED)
            others = random.integers(bounds[owners[chosen]], bounds[owners[chosen] + 1])
            own[plain[chosen]] = ids[plain[others]]
            renamed = plain[random.integers(len(plain), size=len(plain) // _NEW_WORDS)]
            own[renamed] = ids[renamed] + len(spellings) * is_long[ids[renamed]]
            prefix = "".join(chr(ord("a") + int(digit)) + "q" for digit in str(copy))
            respelt = pc.binary_join_element_wise(prefix, pc.utf8_lower(spellings), "")
            yield _texts(pa.concat_arrays([spellings, respelt]).take(own), offsets)

    return _made(enwiki, folder, make)


def short_documents(enwiki: Path, folder: Path, length: int = 11) -> Path:
    """The text cut into documents of `length` words: five million of them."""

    return _made(enwiki, folder, lambda texts, _: iter([_recut(texts, length)]))


def recut(texts: pd.Series, length: int) -> pd.Series:
    """The same text as documents of `length` words."""
    return _recut(pa.array(texts.tolist(), pa.string()), length).to_pandas()


def _recut(texts: pa.Array, length: int) -> pa.Array:
    words, _ = _words(texts)
    return _texts(words, np.arange(0, len(words), length))


def _words(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    lists = pc.split_pattern(texts, " ")
    return lists.flatten(), offsets_of(pc.list_value_length(lists).to_numpy())


def _texts(words: pa.Array, offsets: np.ndarray) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), words), " ")


def _made(enwiki: Path, folder: Path, make: Callable[[pa.Array, int], Iterator[pa.Array]]) -> Path:
    def write(number: int, file: Path) -> None:
        source = pq.read_table(file)["text"].combine_chunks().cast(pa.string())
        for copy, texts in enumerate(make(source, number)):
            rows = max(1, len(texts) * ROW_GROUP_BYTES // texts.nbytes)
            name = folder / f"part-{copy:02}-{number:02}.parquet"
            pq.write_table(pa.table({"text": texts}), name, rows, compression="zstd")

    if not (done := folder / "_SUCCESS").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = sorted(enwiki.glob("*.parquet"))
        with ThreadPoolExecutor(local_cores()) as pool:
            list(pool.map(write, range(len(files)), files))
        done.touch()
    return folder
