"""How pleasant words and texts are, from a lexicon and the topic spaces."""
