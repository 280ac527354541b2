"""`sparktopic search` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["search", *sys.argv[1:]])
