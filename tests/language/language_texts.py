"""Documents with planted topics and phrases, as lists of sentences of tokens."""

import numpy as np
import pandas as pd

TOPICS, WORDS_PER_TOPIC = 4, 15


def planted(n_documents, seed):
    """Each document has one topic, and some sentences end in that topic's phrase."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(2, WORDS_PER_TOPIC + 2)

    def sentence(topic):
        own = random.choice(WORDS_PER_TOPIC, random.integers(1, 7), p=shares / shares.sum())
        words = [
            f"t{topic}w{word}" if random.random() < 0.5 else f"any{random.integers(8)}"
            for word in own
        ]
        return words + [f"t{topic}a", "of", "the", f"t{topic}b"] * (random.random() < 0.3)

    topics = random.integers(TOPICS, size=n_documents)
    return [[sentence(topic) for _ in range(random.integers(1, 7))] for topic in topics]


def as_prose(document):
    return " ".join(" ".join(sentence) + "." for sentence in document)


def frame_of(documents):
    return pd.DataFrame({"text": documents})
