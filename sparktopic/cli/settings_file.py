"""`--settings FILE`: options from TOML, which those on the command line override."""

import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def apply_settings(context: typer.Context, path: Path | None) -> Path | None:
    """Make the file's values the defaults of the command that is about to run.

    Keys are option names. Those at the top apply to every command that has them, those in a table
    such as `[fit]` to that command, and `[conf]` holds Spark properties.
    """
    if path is None:
        return None
    document = _read(path)
    commands = dict(_commands(context.find_root().command))
    every_option = {name for command in commands.values() for name in _options(command)}
    shared, own = {}, {}
    for key, value in document.items():
        name = _spelled(key)
        if name == "conf" or not isinstance(value, dict):
            shared[_known(name, every_option, path)] = value
            continue
        command = commands[_known(name, set(commands), path)]
        options = {_known(_spelled(k), set(_options(command)), path): v for k, v in value.items()}
        if command is context.command:
            own = options
    options = _options(context.command)
    context.default_map = {
        options[name].name: _as_typed(value, options[name].multiple)
        for name, value in (shared | own).items()
        if name in options
    }
    return path


def _read(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise typer.BadParameter(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise typer.BadParameter(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except ValueError as error:
        # The line is shown with escapes, since the fault may be a look-alike of a space or quote.
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
        raise typer.BadParameter(
            f"{path} cannot be read as TOML: {error}, in {line!a:.80}. Write each setting as "
            'name = value, with text in straight "quotes" and a point for decimals.'
        ) from None


def _commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix}{name}-")
        else:
            yield prefix + name, command


def _options(command: Any) -> dict[str, Any]:
    return {
        flag.removeprefix("--"): option
        for option in command.params
        for flag in option.opts
        if flag.startswith("--")
    }


def _spelled(key: str) -> str:
    return key.lower().replace("_", "-")


def _known(name: str, names: set[str], path: Path) -> str:
    if name not in names:
        close = difflib.get_close_matches(name, names, 1)
        advice = f"Did you mean {close[0]!r}?" if close else "Use the names that --help lists."
        raise typer.BadParameter(f"{path} has the unknown name {name!r}. {advice}")
    return name


def _as_typed(value: Any, multiple: bool) -> Any:
    """The value as it would be typed, so that it is checked in the same way."""
    if isinstance(value, dict):
        return list(_properties(value))
    values = [_text(each) for each in (value if isinstance(value, list) else [value])]
    return values if multiple else ",".join(values)


def _properties(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _properties(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={_text(value)}"


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
