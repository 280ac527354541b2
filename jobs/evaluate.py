"""`sparktopic evaluate` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["evaluate", *sys.argv[1:]])
