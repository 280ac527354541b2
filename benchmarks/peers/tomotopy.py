"""tomotopy: collapsed Gibbs sampling, with an asymmetric α learned every ten sweeps."""

import numpy as np
import tomotopy
from corpora import Task
from race import Clock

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
    matrix[rows] = np.transpose([model.get_topic_word_dist(topic) for topic in range(model.k)])
    return matrix


def train(task: Task, clock: Clock, variant: str) -> None:
    model, workers = load(task), local_cores()
    settings = {"workers": workers, "optim_interval": model.optim_interval, "isa": tomotopy.isa}
    clock.start(PRIORS | settings)
    sweeps = 1
    while True:
        model.train(sweeps, workers=workers)
        clock.step(model.global_step, lambda: topic_words(model, task.n_words))
        # Each call has a cost of its own, so one call runs up to the next score.
        sweeps = 1 + max(0, int(clock.until_score * model.global_step / clock.seconds))
