"""`sparktopic sweep` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["sweep", *sys.argv[1:]])
