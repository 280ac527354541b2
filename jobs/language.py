"""`sparktopic language` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["language", *sys.argv[1:]])
