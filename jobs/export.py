"""`sparktopic export` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["export", *sys.argv[1:]])
