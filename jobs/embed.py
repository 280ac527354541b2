"""`sparktopic embed` for spark-submit, with the same arguments."""

import sys

from sparktopic.cli import main

main(["embed", *sys.argv[1:]])
