"""Making a command of a function that returns a `Result`."""

import dataclasses
import inspect
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any

import typer

from sparktopic.cli.display import Result, showing_progress
from sparktopic.errors import InputError, InputWarning, input_errors_from_executors

_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
USAGE_ERROR = 2


def as_command(function: Callable[..., Result]) -> Callable[..., None]:
    """Add `--json`, progress and error messages, and spell out groups of options.

    A parameter whose type is a dataclass stands for all of that class's fields.
    """
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters.append(inspect.Parameter("as_json", keyword, default=False, annotation=_Json))

    @wraps(function)
    def command(as_json: bool, **values: Any) -> None:
        for name, group in groups.items():
            fields = dataclasses.fields(group)
            values[name] = group(**{field.name: values.pop(field.name) for field in fields})
        try:
            with showing_progress(as_json), input_errors_from_executors(), _noting() as notes:
                result = function(**values)
        except InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(USAGE_ERROR) from None
        if as_json:
            typer.echo(
                json.dumps(result.data | ({"notes": notes} if notes else {}), allow_nan=False)
            )
        else:
            Result(result.data, [*result.parts, *(f"Note: {note}" for note in notes)]).show()

    signature = inspect.Signature([each.replace(kind=keyword) for each in parameters])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


@contextmanager
def _noting() -> Iterator[list[str]]:
    """Collect the distinct messages of `InputWarning`s, and show other warnings as usual."""
    notes: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        usual = warnings.showwarning

        def show(message: Any, category: type[Warning], *rest: Any, **named: Any) -> None:
            if not issubclass(category, InputWarning):
                usual(message, category, *rest, **named)
            elif str(message) not in notes:
                notes.append(str(message))

        warnings.showwarning = show
        yield notes
