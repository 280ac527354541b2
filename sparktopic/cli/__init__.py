"""The command line: arguments in, tables out. Commands import what they need when they run."""

import atexit
import gc
from collections.abc import Sequence
from functools import partial

import typer

from sparktopic.cli import (
    demo,
    export,
    language,
    quality,
    report,
    search,
    setup,
    spaces,
    steering,
    sweep,
    topics,
    valence,
    word_sets,
)
from sparktopic.cli.command import as_command
from sparktopic.unzipped_spark import skip_zip

_OBJECTS_PER_COLLECTION = 200_000

_group = partial(
    typer.Typer, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)

app = _group(help="Word sets and topic models from raw text, on Spark.")
language_models = _group(help="Fit and apply language models.")
evaluate = _group(help="Measure how good a model is.")

app.command("setup")(as_command(setup.setup))
app.command("demo")(as_command(demo.demo))
app.command("mine")(as_command(word_sets.mine))
app.command("fit")(as_command(topics.fit))
app.command("topics")(as_command(topics.topics))
app.command("transform")(as_command(topics.transform))
app.command("sweep")(as_command(sweep.sweep))
app.command("edit")(as_command(steering.edit))
app.command("update")(as_command(steering.update))
app.command("embed")(as_command(spaces.embed))
app.command("similarity")(as_command(spaces.similarity))
app.command("neighbours")(as_command(spaces.neighbours))
app.command("neighbors", hidden=True)(as_command(spaces.neighbours))
app.command("valence")(as_command(valence.valence))
app.command("report")(as_command(report.report))
app.command("export")(as_command(export.export))
app.command("index")(as_command(search.index))
app.command("search")(as_command(search.search))
app.add_typer(language_models, name="language")
language_models.command("fit")(as_command(language.fit))
language_models.command("score")(as_command(language.score))
language_models.command("next")(as_command(language.next_words))
app.add_typer(evaluate, name="evaluate")
evaluate.command("topics")(as_command(quality.evaluate))
evaluate.command("language")(as_command(language.evaluate))
evaluate.command("retrieval")(as_command(search.evaluate))
evaluate.command("similarity")(as_command(spaces.evaluate))
evaluate.command("valence")(as_command(valence.evaluate))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, by default the one in `sys.argv`, and exit."""
    # Imports make a million objects that live to the end, which the collector would walk often.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    skip_zip()
    app(arguments, prog_name="sparktopic")
