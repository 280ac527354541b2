"""Importing pyspark from its installed folder, and not from the zip that Spark puts before it.

A zip has no compiled files, which costs every process up to a second. As a program, this is
Spark's Python daemon.
"""

import sys
from pathlib import Path

_IN_PACKAGE = ("pyspark", "python", "lib", "pyspark.zip")


def skip_zip() -> None:
    """Take the zip off the path, if it lies in a pyspark that is on the path too."""
    resolved = [Path(entry).resolve() for entry in sys.path]
    sys.path[:] = [
        entry
        for entry, path in zip(sys.path, resolved, strict=True)
        if not (path.parts[-4:] == _IN_PACKAGE and path.parents[3] in resolved)
    ]


if __name__ == "__main__":
    skip_zip()
    from pyspark.daemon import manager

    manager()
