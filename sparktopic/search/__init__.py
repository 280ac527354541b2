"""A sharded index, rankers from topics and word sets, and their evaluation."""
