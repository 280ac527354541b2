"""Running commands in the tests' own process."""

import json

from typer.testing import CliRunner

from sparktopic.cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def data_of(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, (result.output, result.exception)
    return json.loads(result.stdout)
