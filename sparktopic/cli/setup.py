"""The `setup` command."""

import sys
from typing import Annotated

import typer

from sparktopic import progress
from sparktopic.cli.display import Result


def setup(
    rehearse: Annotated[
        bool, typer.Option(help="Run a small job once, so that Spark starts sooner from then on.")
    ] = True,
) -> Result:
    """Check for a Java that suits Spark, and fetch one for this user if there is none."""
    from sparktopic import class_archive, java

    progress.report("Checking Java")
    found = java.ensure()
    lines, archive = [f"Ready: {found}."], None
    if rehearse:
        progress.report("Rehearsing a job")
        archive = class_archive.ensure(found, [sys.executable, "-m", "sparktopic.cli.rehearsal"])
        lines.append(
            "Spark now starts sooner. For spark-submit, add: "
            f"--driver-java-options -XX:SharedArchiveFile={archive}"
            if archive
            else "Spark's classes could not be archived here, so it starts at its usual speed."
        )
    return Result({"java": str(found), "class_archive": archive and str(archive)}, lines)
