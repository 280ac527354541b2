"""Filling in the templates under `assets/`. Every value is escaped unless it is marked safe."""

import base64
import hashlib
import json
from functools import cache
from importlib import resources
from typing import Any

import jinja2

_SCRIPTS = ("elements.js", "charts.js", "topic.js", "words.js", "page.js")
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def asset(name: str) -> str:
    """The text of a file that ships with the package, also in a zip."""
    return resources.files(__package__).joinpath("assets").joinpath(name).read_text("utf-8")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def to_json(value: Any) -> str:
    """JSON that is safe inside a `<script>` element."""
    return _JSON.encode(value).replace("<", "\\u003c")


def page_html(data: dict[str, Any]) -> str:
    """The policy lets the browser run this one script and style, and load nothing."""
    style, script = asset("page.css"), "\n".join(map(asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return render(
        "page.html", **data, json=to_json(data), policy=policy, style=style, script=script
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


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
