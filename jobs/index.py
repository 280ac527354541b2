"""`sparktopic index` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["index", *sys.argv[1:]])
