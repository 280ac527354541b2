"""A corpus of three subjects, in which `bank` belongs to two."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "river": "river water shore fish boat stream mud reed flood canoe heron valley marsh otter",
    "money": "money loan credit cash debt interest lender fund vault teller mortgage coin tax bond",
    "music": "violin opera concert melody orchestra piano choir tenor flute chord song drum harp",
}
WORDS = {name: words.split() for name, words in SUBJECTS.items()}
ALL_WORDS = [word for words in WORDS.values() for word in words]
SMALL = {"vectorSize": 24, "globalEpochs": 10, "globalSubsample": 0, "topicSubsample": 0}


def sentence(random, subject):
    words = [*random.choice(WORDS[subject], 6), "the"]
    if subject != "music" and random.random() < (0.6 if subject == "money" else 0.3):
        words.append("bank")
    return " ".join(random.permutation(words)).capitalize() + "."


def documents(count=240):
    random = np.random.default_rng(0)
    subjects = list(SUBJECTS) * (count // 3)
    texts = [" ".join(sentence(random, subject) for _ in range(8)) for subject in subjects]
    return pd.DataFrame({"text": texts})


def rated_pairs(count=120):
    """Pairs from one subject rate about 8 and others about 2. Each word has a context."""
    random = np.random.default_rng(1)
    rows = []
    for _ in range(count):
        subjects = random.choice(list(SUBJECTS), 2)
        words = [str(random.choice(WORDS[subject])) for subject in subjects]
        texts = [f"{sentence(random, s)} A {w}." for s, w in zip(subjects, words, strict=True)]
        rows.append([*words, 2 + 6 * (subjects[0] == subjects[1]) + random.normal(0, 0.3), *texts])
    return pd.DataFrame(rows, columns=["word1", "word2", "score", "context1", "context2"])


def separation(spaces, metric="global"):
    """The mean similarity within subjects, less that between them."""
    pairs = rated_pairs().query("word1 != word2")
    found = spaces.similarities(pairs["word1"], pairs["word2"], metric=metric)
    return found[pairs["score"] > 5].mean() - found[pairs["score"] < 5].mean()
