"""The `setup` command."""

from sparktopic import progress
from sparktopic.cli.display import Result


def setup() -> Result:
    """Check for a Java that suits Spark, and fetch one for this user if there is none."""
    from sparktopic import java

    progress.report("Checking Java")
    found = java.ensure()
    return Result({"java": found}, [f"Ready: {found}."])
