"""A small corpus with planted subjects, and some documents that tests look for."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "sea": "ship harbour sailor anchor wave storm cargo captain voyage tide",
    "farm": "wheat tractor harvest barn cattle soil crop farmer plough meadow",
    "court": "judge jury verdict lawyer trial witness appeal prison crime evidence",
}
FOOTER = "Quartermaster Jones printed this bulletin."
SPECIAL = [
    ("rare", None, "The zyzzyva sat on a ship in the harbour in 1987."),
    ("titled", "Xylophone lessons", "A farmer and a tractor."),
    ("band", None, "The Who played to the jury."),
    ("annual report", "[bold]Vitamin D", "Cattle need vitamin D."),
    ("other vitamin", None, "Cattle need vitamin K, vitamin K and more vitamin K."),
    ("twin-a", None, "Walrus anchor."),
    ("twin-b", None, "Walrus anchor."),
    ("empty", None, None),
]
# Narrow models, so that one width of the E-step is compiled.
SMALL = {"k": 6, "numModels": 3}


def documents(size=120, seed=0):
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(size):
        subject = list(SUBJECTS)[number % 3]
        words = SUBJECTS[subject].split()
        sentences = []
        for _ in range(rng.integers(2, 6)):
            first = 2 * rng.integers(5)
            chosen = [*words[first : first + 2], *rng.choice(words, rng.integers(0, 3))]
            sentences.append("The " + " ".join(rng.permutation(chosen)) + f" n{rng.integers(99)}.")
        rows.append((f"{subject}{number}", None, " ".join(sentences + [FOOTER] * (number < 12))))
    return pd.DataFrame([*rows, *SPECIAL], columns=["id", "title", "text"])
