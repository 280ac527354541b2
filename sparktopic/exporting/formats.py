"""`export`: choosing the format, and what goes into it. Local paths need no Spark."""

import os
import re
from numbers import Integral
from pathlib import PurePath
from typing import Any

from sparktopic import filesystems, replacement, storage
from sparktopic.embeddings import spaces as topic_spaces
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.errors import InputError
from sparktopic.exporting import ldavis, topic_tables
from sparktopic.exporting.vectors import WordVectors
from sparktopic.filesystems import PathLike
from sparktopic.single_files import check_file, writing
from sparktopic.topics.fitted import FittedTopics

_TABLES = {"csv": topic_tables.topic_rows, "csv-words": topic_tables.word_rows}
# Each format of vectors, and the suffix of its files in a folder.
_VECTORS = {"word2vec": ".txt", "word2vec-binary": ".bin", "keyedvectors": ""}
FORMATS = (*_TABLES, "pyldavis", *_VECTORS)
_IN_FOLDER = re.compile(r"(global|topic-\d+)\.(txt|bin)")
_TOP = 10


def export(
    source: Any,
    to: str,
    out: PathLike | None = None,
    *,
    top: int | None = None,
    topic: int | str | None = None,
    k: int | None = None,
    overwrite: bool = False,
) -> Any:
    """Write a model or spaces, or the path of saved ones, to `out`; return the paths written.

    Without `out`, return a pandas DataFrame, the arguments of `pyLDAvis.prepare`, or gensim's
    `KeyedVectors`. See docs/export.md.

    to : one of `FORMATS`
    top : how many words of each topic a table has
    topic : whose vectors to export, or "all"; by default, those of the global space
    k : which topic model of the spaces to use; by default, the one with most topics
    """
    to = _checked_format(to, out, top, topic)
    fitted = _fitted(source)
    if to in _VECTORS:
        if not isinstance(fitted, FittedSpaces):
            raise InputError(
                "A topic model has no word vectors. Train spaces with `sparktopic embed CORPUS "
                "--model MODEL` or TopicWord2Vec, and export those."
            )
        return _export_vectors(fitted.only(k), to, out, _checked_topic(topic), overwrite)
    model = fitted.group(k).model if isinstance(fitted, FittedSpaces) else fitted
    if k not in (None, model.k):
        raise InputError(f"The model has {model.k} topics, not {k}. Leave out k (--topics).")
    if out is not None:
        check_file(out, overwrite)
    if to == "pyldavis":
        content: Any = ldavis.prepare_arguments(model)
    else:
        content = _TABLES[to](model, _TOP if top is None else top)
    if out is None:
        import pandas as pd

        return content if to == "pyldavis" else pd.DataFrame(content)
    with writing(out, overwrite) as path:
        (ldavis.write_json if to == "pyldavis" else topic_tables.write_csv)(content, path)
    return [os.fspath(out)]


def _checked_format(given: str, out: PathLike | None, top: Any, topic: Any) -> str:
    to = str(given).lower().replace("_", "-").replace("gensim", "keyedvectors")
    if to not in FORMATS:
        raise InputError(f"to (--to) is {given!r}. Choose one of {', '.join(FORMATS)}.")
    for name, value, formats in (("top", top, _TABLES), ("topic", topic, _VECTORS)):
        if value is not None and to not in formats:
            raise InputError(
                f"{name} (--{name}) does nothing for {to}. Leave it out, or export to "
                f"{' or '.join(formats)}."
            )
    if to == "keyedvectors" and out is not None:
        raise InputError(
            "gensim's own files are pickles, which run code when they are loaded, so none is "
            "written. Export to word2vec-binary, and open that with "
            "KeyedVectors.load_word2vec_format(PATH, binary=True)."
        )
    suffix = PurePath(out or "").suffix.lower()
    if to not in _VECTORS and suffix in (".html", ".xlsx", ".xls", ".tsv", ".parquet", ".gz"):
        wanted = ".csv" if to in _TABLES else ".json"
        raise InputError(f"{to} is not written as a {suffix} file. End the name with {wanted}.")
    return to


def _checked_topic(topic: Any) -> int | str | None:
    if topic is None or str(topic).lower() == "all":
        return topic and "all"
    if isinstance(topic, Integral) or str(topic).isdecimal():
        return int(topic)
    raise InputError(f"topic (--topic) is {topic!r}. Give a topic's number, or all.")


def _fitted(source: Any) -> FittedTopics | FittedSpaces:
    if isinstance(source, str | os.PathLike):
        is_spaces = storage.saved_kind(source) == topic_spaces.KIND
        return FittedSpaces.load(source) if is_spaces else FittedTopics.load(source)
    fitted = getattr(source, "fitted", source)
    if not isinstance(fitted, FittedTopics | FittedSpaces):
        raise InputError(
            f"A {type(source).__name__} cannot be exported. Give a fitted topic model, fitted "
            "topic spaces, or the path of either."
        )
    return fitted


def _export_vectors(
    spaces: FittedSpaces, to: str, out: PathLike | None, topic: int | str | None, overwrite: bool
) -> Any:
    group, binary = spaces.group(), to == "word2vec-binary"

    def space(of: Any) -> WordVectors:
        if of is None:
            return WordVectors.of_global(spaces)
        return WordVectors.of_topic(spaces, group, of)

    if topic != "all":
        if out is None:
            return space(topic).keyed_vectors()
        with writing(out, overwrite) as path:
            space(topic).write(path, binary, PurePath(out).suffix)
        return [os.fspath(out)]

    topics = [None, *(each for each in range(group.k) if len(group[each].words))]
    if out is None:
        return {each: space(each).keyed_vectors() for each in topics}
    names = [("global" if each is None else f"topic-{each}") + _VECTORS[to] for each in topics]
    with (
        filesystems.explained(f"write {out}"),
        replacement.replacing(_replaceable_folder(out, overwrite)) as folder,
    ):
        for each, name in zip(topics, names, strict=True):
            with (folder / name).writing() as path:
                space(each).write(path, binary)
    return [f"{os.fspath(out).rstrip('/')}/{name}" for name in names]


def _replaceable_folder(out: PathLike, overwrite: bool) -> filesystems.Place:
    place = replacement.destination(out)
    if not filesystems.is_vacant(place):
        if not (place.is_folder() and all(map(_IN_FOLDER.fullmatch, place.contents()))):
            raise InputError(
                f"{place} is not a folder of exported spaces alone, so even --overwrite does not "
                "replace it. Choose a new or empty folder."
            )
        filesystems.require_overwrite(place, overwrite)
    return place
