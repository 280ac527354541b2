"""`sparktopic report` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["report", *sys.argv[1:]])
