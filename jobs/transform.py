"""`sparktopic transform` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["transform", *sys.argv[1:]])
