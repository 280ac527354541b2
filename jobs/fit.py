"""`sparktopic fit` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["fit", *sys.argv[1:]])
