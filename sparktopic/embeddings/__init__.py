"""One word2vec space for each topic, and what they say about words and sentences."""
