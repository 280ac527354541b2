"""Corpora from users' files and tables, as DataFrames."""

from sparktopic.readers.columns import restore_columns
from sparktopic.readers.corpus import read_corpus, read_table

__all__ = ["read_corpus", "read_table", "restore_columns"]
