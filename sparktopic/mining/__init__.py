"""Word sets: parallel FP-Growth, selection by PKL, and matching in new text."""
