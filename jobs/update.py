"""`sparktopic update` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["update", *sys.argv[1:]])
