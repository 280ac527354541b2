"""Language models: the probability of each word, given the words before it."""
