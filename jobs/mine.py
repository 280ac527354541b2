"""`sparktopic mine` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["mine", *sys.argv[1:]])
