"""Word sets and topic models from raw text, on a laptop or a Spark cluster."""
