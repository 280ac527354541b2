"""Tickets on three subjects. Each month has its own, and some text is meant to break a page."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "river": "river water shore fish boat stream mud reed flood canoe heron valley marsh otter",
    "money": "money loan credit cash debt lender fund vault teller mortgage coin tax bond",
    "music": "violin ópera concert melody orchestra piano choir tenor flute chord song drum harp",
}
SIZES = {"river": 40, "money": 60, "music": 100}
HOSTILE = "</script><img src=x onerror=window.attacked=1><!--<script>\"'&amp;"
CONTACT = "(ann.lee@example.org, +44 20 7946 0958)"


def tickets():
    random = np.random.default_rng(0)
    rows = []
    for month, (subject, size) in enumerate(SIZES.items(), 1):
        words = SUBJECTS[subject].split() + ["bank"] * 2 * (subject != "music")
        weights = 1 / np.arange(2, len(words) + 2) ** 0.5
        for _ in range(size):
            sentences = random.choice(words, (8, 6), p=weights / weights.sum())
            rows.append(
                {
                    "id": f"ticket{len(rows)}x",
                    "title": f"Heading{len(rows)}x {HOSTILE} {CONTACT}",
                    "text": f"{CONTACT} " + " ".join(" ".join(each) + "." for each in sentences),
                    "label": subject,
                    "date": f"2024-{month:02}-{random.integers(1, 29):02}",
                }
            )
    rows[0]["label"] = None
    return pd.DataFrame([*rows, {"id": "empty", "text": "12 34"}])


def topic_of(model, word):
    return int(model.counts[model.vocabulary.index(word)].argmax())
