"""`sparktopic similarity` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["similarity", *sys.argv[1:]])
