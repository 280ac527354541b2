"""From a source and its options to a DataFrame."""

import os
import re
from collections.abc import Sequence
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparktopic.errors import InputError
from sparktopic.filesystems import default_file_system, is_uri
from sparktopic.readers.columns import input_types, laid_out, role_columns
from sparktopic.readers.decoding import checked_encoding
from sparktopic.readers.detection import choose_format
from sparktopic.readers.failures import refusals
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore
from sparktopic.readers.native import read_catalog_table, read_with_spark
from sparktopic.readers.parsing import parse_store
from sparktopic.readers.remote import RemoteStore
from sparktopic.readers.roles import Roles, list_columns
from sparktopic.readers.schema import RECORD_ID
from sparktopic.readers.store import Store

_SAMPLE_STEPS = 2**53


def read_corpus(
    spark: SparkSession,
    source: str | os.PathLike[str],
    *,
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    where: str | None = None,
    sample: float | None = None,
    seed: int = 0,
    fitted_on: Sequence[str] = (),
) -> DataFrame:
    """Read documents as a DataFrame of `id`, `text` and the source's other columns.

    Parameters
    ----------
    source : a file, a folder, a pattern, a URI that Spark reads, or `table:NAME`.
    text_column : the column of text or tokens, or several columns to join as paragraphs.
    id_column : by default `id` or `_id`, else the file's name and the record's number.
    format : one of ours (`csv`, `jsonl`, `lines`, `files`, `trec`...) or a Spark data source.
        By default it is told from the files.
    encoding : of text files; UTF-8 by default.
    where : a Spark SQL condition on the source's columns.
    sample : the fraction of documents to keep, chosen by a hash of their text and `seed`.
    fitted_on : the text columns to take if none is given and the names do not tell.

    A source column named `id` or `text` that is not chosen for that role becomes `original_id`
    or `original_text`. `restore_columns` gives it its name back.
    """
    if sample is not None and not 0 < sample <= 1:
        raise InputError(
            f"--sample is a fraction above 0 and up to 1, not {sample}. For a tenth, give 0.1."
        )
    table = _read(spark, os.fspath(source), format, encoding)
    types = input_types(table)
    texts = [text_column] if isinstance(text_column, str) else list(text_column or ())
    roles = Roles(types, texts, id_column, fitted_on)
    if where:
        taken = set(map(str.lower, types))
        made = {name: values for name, values in role_columns(roles).items() if name not in taken}
        advice = f"{list_columns(types)} Write a SQL condition such as \"label = 'sport'\"."
        with refusals(f"Cannot use --where {where!r}", advice):
            table = table.withColumns(made).where(where).drop(*made)
    corpus = laid_out(table, roles)
    if sample is None:
        return corpus
    draw = F.pmod(F.xxhash64(F.lit(str(seed)), "text"), F.lit(_SAMPLE_STEPS))
    return corpus.where(draw < int(sample * _SAMPLE_STEPS))


def read_table(
    spark: SparkSession,
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
) -> DataFrame:
    """Read a source as `read_corpus` does, with exactly its own columns."""
    return _read(spark, os.fspath(source), format, encoding).drop(RECORD_ID)


def _read(spark: SparkSession, source: str, format: str | None, encoding: str | None) -> DataFrame:
    encoding = checked_encoding(encoding)
    if source.startswith("table:"):
        return read_catalog_table(spark, source.removeprefix("table:"))
    store = _open_store(spark, source)
    format = choose_format(store, format, encoding)
    if format in FORMATS:
        return parse_store(store, FORMATS[format], encoding)
    return read_with_spark(spark, store, format)


def _open_store(spark: SparkSession, source: str) -> Store:
    if source.startswith("file:/"):
        # Spark takes a URI's characters as they are, while Path.as_uri() escapes them.
        path = re.sub(r"^file:(//[^/]*)?", "", source)
        decoded = url2pathname(urlsplit(source).path)
        return LocalStore(spark, decoded if os.path.lexists(decoded) else path)
    if is_uri(source) or not default_file_system(spark).startswith("file:"):
        return RemoteStore(spark, source)
    return LocalStore(spark, source)
