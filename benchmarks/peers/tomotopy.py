"""tomotopy: collapsed Gibbs sampling, with an asymmetric α learned every ten sweeps.

The variant `beta` has our prior on words in place of its own default.
"""

from functools import partial

import numpy as np
import tomotopy
from corpora import Task
from race import Clock

from peers.text import Text
from sparktopic.partitions import local_cores

PRIORS = {"alpha": 0.1, "eta": 0.01}


def load(task: Task) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=task.k, seed=task.seed, **PRIORS)
    names = np.arange(task.n_words).astype(str).astype(object)
    for ids, counts in task.rows():
        model.add_doc(names[np.repeat(ids, counts)].tolist())
    return model


def topic_words(model: tomotopy.LDAModel, n_words: int) -> np.ndarray:
    matrix = np.zeros((n_words, model.k), np.float32)
    rows = [int(name) for name in model.used_vocabs]
    matrix[rows] = _own_topic_words(model)
    return matrix


def load_text(text: Text, priors: dict[str, float]) -> tomotopy.LDAModel:
    """It has no cap on the vocabulary, so it keeps every word that is in `min_df` documents."""
    model = tomotopy.LDAModel(k=text.k, seed=text.seed, min_df=text.min_df, **priors)
    for line in filter(None, text.tokens()):
        model.add_doc(line.split())
    model.train(0, workers=local_cores())
    return model


def _own_topic_words(model: tomotopy.LDAModel) -> np.ndarray:
    return np.transpose([model.get_topic_word_dist(topic) for topic in range(model.k)])


def train(task: Task | Text, clock: Clock, variant: str) -> None:
    priors = PRIORS
    if isinstance(task, Text):
        priors = PRIORS | ({"eta": task.our_beta} if variant == "beta" else {})
        model = load_text(task, priors)
        settings, topics = {"words": list(model.used_vocabs)}, partial(_own_topic_words, model)
    else:
        model = load(task)
        settings, topics = {}, partial(topic_words, model, task.n_words)
    workers = local_cores()
    settings |= {"workers": workers, "optim_interval": model.optim_interval, "isa": tomotopy.isa}
    clock.start(priors | settings)
    sweeps = 1
    while True:
        model.train(sweeps, workers=workers)
        clock.step(model.global_step, topics)
        # Each call has a cost of its own, so one call runs up to the next score.
        rate = model.global_step / (clock.seconds - clock.loading)
        sweeps = 1 + max(0, int(clock.until_score * rate))
