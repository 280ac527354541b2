"""`sparktopic valence` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["valence", *sys.argv[1:]])
