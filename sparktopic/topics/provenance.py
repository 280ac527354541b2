"""Finding the model that transformed a DataFrame, which is all that an `Evaluator` is given.

`transform` notes the model's fingerprint and input column in its outputs' metadata, which later
stages keep. The model itself stays in this process, and is looked up by that fingerprint.
"""

import threading
import weakref
from collections import deque
from typing import Any

import pandas as pd

from sparktopic.errors import InputError
from sparktopic.frames import Frame, column_names
from sparktopic.topics.fitted import FittedTopics

_KEY = "sparktopic"
_models: weakref.WeakSet[FittedTopics] = weakref.WeakSet()
# In `evaluate(pipeline.fit(a).transform(b))` nothing else holds the model.
_latest: deque[FittedTopics] = deque(maxlen=1)
# `CrossValidator` transforms and evaluates in threads.
_lock = threading.Lock()


def note(fitted: FittedTopics, input_column: str) -> dict[str, Any]:
    """The metadata for the columns that `fitted` makes of `input_column`."""
    with _lock:
        _models.add(fitted)
        _latest.append(fitted)
        return {_KEY: {"model": fitted.fingerprint, "input": input_column}}


def keep_with(frame: Frame, fitted: FittedTopics) -> None:
    """Keep `fitted` alive for as long as `frame` is."""
    weakref.finalize(frame, id, fitted)


def source_of(frame: Frame, output_column: str | None = None) -> tuple[FittedTopics, str]:
    """The model that made `output_column`, or the frame's only one, and the column it read."""
    names = [output_column] if output_column else column_names(frame)
    notes = [_metadata(frame, name).get(_KEY) for name in names]
    sources = {(each["model"], each["input"]) for each in notes if each}
    if not sources:
        raise InputError(
            f"No topic model of sparktopic made {output_column or 'a column of this DataFrame'}. "
            "Evaluate the result of model.transform, and keep one of the columns that it adds."
        )
    if len(sources) > 1:
        raise InputError(
            f"{len(sources)} topic models have transformed this DataFrame. Set "
            "topicDistributionCol to an output of the one to evaluate."
        )
    ((fingerprint, input_column),) = sources
    with _lock:
        fitted = next((each for each in _models if each.fingerprint == fingerprint), None)
    if fitted is None:
        raise InputError(
            "The model that transformed this DataFrame is not in this process any more. Keep it "
            "in a variable, or load it and call model.evaluate(documents)."
        )
    return fitted, input_column


def _metadata(frame: Frame, name: str) -> dict[str, Any]:
    if isinstance(frame, pd.DataFrame):
        found = frame.attrs.get(name)
        return found if isinstance(found, dict) else {}
    return frame.schema[name].metadata
