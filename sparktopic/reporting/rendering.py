"""Filling in the templates under `assets/`. Every value is escaped unless it is marked safe."""

from functools import cache
from importlib import resources
from typing import Any

import jinja2


def asset(name: str) -> str:
    """The text of a file that ships with the package, also in a zip."""
    return resources.files(__package__).joinpath("assets").joinpath(name).read_text("utf-8")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": "{:,}".format, "percent": "{:.1%}".format}
    return environment
