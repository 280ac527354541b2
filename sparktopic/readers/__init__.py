"""Corpora, word pairs and ratings from users' files. Only large corpora need Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparktopic.readers.corpus import read_corpus, read_table
    from sparktopic.readers.roles import restore_columns

__all__ = ["read_corpus", "read_table", "restore_columns"]
_MODULE_OF = {"read_corpus": "corpus", "read_table": "corpus", "restore_columns": "roles"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
