"""What every `pyspark.ml` stage of the package shares: declaring Params, and saving."""

from __future__ import annotations

import difflib
import os
import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar

import pyspark
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter

from sparktopic import __version__, storage
from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike

S = TypeVar("S", bound="Stage")

_CONVERTERS: dict[Any, Callable[[Any], Any]] = {
    int: TypeConverters.toInt,
    float: TypeConverters.toFloat,
    bool: TypeConverters.toBoolean,
    str: TypeConverters.toString,
    list[str]: TypeConverters.toListString,
}


_OTHER_NAMES_OF_K = ("topics", "n_topics", "num_topics", "numTopics", "nr_topics", "n_components")
_SAME_RESULT = ("checkpoint", "localLimit", "partitions")


def _plain(value: Any) -> Any:
    """NumPy and pandas values, and sets, as the built-in types that Spark's converters take."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else value


class Setting(Param):  # type: ignore[type-arg]
    """A Param that carries its default. Its name is that of the attribute it is assigned to."""

    def __init__(self, kind: Any, default: Any, doc: str) -> None:
        super().__init__(Params._dummy(), "", doc, _CONVERTERS.get(kind, kind))
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        title = name[0].upper() + name[1:]
        setattr(owner, f"get{title}", lambda stage: stage.getOrDefault(name))
        setattr(owner, f"set{title}", lambda stage, value: stage.setParams(**{name: value}))


class Stage(Params, MLReadable, MLWritable):  # type: ignore[type-arg]
    """Takes its `Setting`s as keywords, and is saved in the package's one format."""

    # Whether `load` memory-maps the stage's arrays.
    _MAPPED = False

    def __init__(self, **params: Any) -> None:
        super().__init__()
        for param in self.params:
            self._defaultParamMap[param] = param.default  # type: ignore[attr-defined]
        self.setParams(**params)

    def setParams(self: S, **params: Any) -> S:
        """Set Params by name; `explainParams()` lists them."""
        for name, value in params.items():
            if not self.hasParam(name):
                close = difflib.get_close_matches(name, [param.name for param in self.params], 1)
                close = ["k"] if name in _OTHER_NAMES_OF_K and self.hasParam("k") else close
                advice = f"Did you mean {close[0]}?" if close else "explainParams() lists them."
                raise InputError(f"{type(self).__name__} has no Param {name}. {advice}")
            try:
                if value is None:
                    self.clear(self.getParam(name))
                else:
                    self._set(**{name: _plain(value)})
            except (TypeError, ValueError, OverflowError):
                doc = self.getParam(name).doc
                raise InputError(f"{name} cannot be {value!r:.80}. It is {doc}.") from None
        return self

    def _value(self, name: str) -> Any:
        return self.getOrDefault(name)

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader[Any]:
        return _Reader(cls)

    def save(
        self, path: PathLike, overwrite: bool = False, text_columns: list[str] | None = None
    ) -> None:
        """Write a folder at `path`. An old one is replaced only once the new one is whole.

        Commands read the `text_columns` of a corpus whose names do not tell which is the text.
        """
        meta, arrays = self._to_saved()
        meta = meta | {storage.TEXT_COLUMNS: text_columns} if text_columns else meta
        params = {param.name: value for param, value in self._paramMap.items()}
        spark_metadata = {
            "class": f"sparktopic.{type(self).__name__}",
            "timestamp": int(time.time() * 1000),
            "sparkVersion": pyspark.__version__,
            "uid": self.uid,
            "paramMap": params,
            "defaultParamMap": {},
        }
        meta = {**meta, "uid": self.uid, "params": params}
        storage.save(
            path, self._kind(), meta, arrays, spark_metadata=spark_metadata, overwrite=overwrite
        )

    @classmethod
    def load(cls: type[S], path: PathLike) -> S:
        """Read what `save` wrote. A local path needs no Spark session and no Java."""
        meta, arrays = storage.load(path, cls._kind(), cls._MAPPED)
        stage = cls._from_saved(meta, arrays)
        return stage._resetUid(meta["uid"]).setParams(**meta["params"])

    @classmethod
    def _kind(cls) -> str:
        return f"{cls.__name__} estimator"

    def _to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}

    @classmethod
    def _from_saved(cls: type[S], meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> S:
        return cls()


class FittedStage(Stage):
    """A stage that wraps `fitted`, a plain object that imports no pyspark."""

    # The class of `fitted`, which has `to_saved` and `from_saved`, and its kind in `storage`.
    _FITTED: ClassVar[Any]
    _KIND: ClassVar[str]
    fitted: Any

    def _repr_html_(self) -> str | None:
        """What Jupyter shows."""
        return self.fitted._repr_html_() if hasattr(self.fitted, "_repr_html_") else None

    @classmethod
    def _kind(cls) -> str:
        return cls._KIND

    def _to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.fitted.to_saved()

    @classmethod
    def _from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> Any:
        return cls(cls._FITTED.from_saved(meta, arrays))  # type: ignore[call-arg]


class HasCheckpoint(Stage):
    """An estimator that can take up its work after a failure."""

    checkpoint = Setting(os.fspath, None, "a folder that keeps finished steps, to resume from")

    def _open_checkpoint(self, documents: Callable[[], Any], **more: Any) -> Checkpoint:
        """`documents` gives the data's fingerprint. `more` is what else decides the result."""
        if not self._value("checkpoint"):
            return NO_CHECKPOINT
        job = {
            param.name: self._value(param.name)
            for param in self.params
            if param.name not in _SAME_RESULT and not param.name.endswith("Col")
        }
        job |= {"the documents": documents(), "sparktopic's version": __version__, **more}
        return Checkpoint.open(self._value("checkpoint"), job)


class _Writer(MLWriter):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage

    def save(self, path: str) -> None:
        self._stage.save(path, self.shouldOverwrite)


class _Reader(MLReader):  # type: ignore[type-arg]
    def __init__(self, stage: type[Stage]) -> None:
        super().__init__()
        self._stage = stage

    def load(self, path: str) -> Any:
        return self._stage.load(path)
