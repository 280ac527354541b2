"""gensim's online variational Bayes: `multicore`, or `single`, which alone can learn α."""

import gc
import multiprocessing
from typing import Any

from corpora import Task
from gensim.models import LdaModel, LdaMulticore
from race import Clock
from threadpoolctl import threadpool_limits

from peers import DECAY, OFFSET, UPDATES_PER_PASS, VARIATIONAL_BETA
from peers.text import Text
from sparktopic.partitions import local_cores


def train(given: Task | Text, clock: Clock, variant: str) -> None:
    # The collector would walk the corpus's millions of pairs again and again.
    gc.disable()
    task, words = Task.of(given)
    corpus = [list(zip(ids.tolist(), n.tolist(), strict=True)) for ids, n in task.rows()]
    names = {word: str(word) for word in range(task.n_words)}
    settings: dict[str, Any] = {
        "offset": OFFSET,
        "decay": DECAY,
        "eta": VARIATIONAL_BETA,
        "eval_every": None,
    }
    if variant == "multicore":
        kind, workers = LdaMulticore, local_cores()
        settings |= {"workers": workers, "alpha": "asymmetric"}
        multiprocessing.set_start_method("fork", force=True)
        threadpool_limits(1)
    else:
        kind, workers = LdaModel, 1
        settings |= {"alpha": "auto"}
    settings["chunksize"] = -(-len(corpus) // (UPDATES_PER_PASS * workers))
    seen = 0

    class Clocked(kind):
        def do_mstep(self, rho: float, other: Any, extra_pass: bool = False) -> None:
            nonlocal seen
            seen += other.numdocs
            super().do_mstep(rho, other, extra_pass)
            clock.step(seen / len(corpus), lambda: self.get_topics().T)

    clock.start(settings | words)
    Clocked(corpus, task.k, names, passes=10**6, random_state=task.seed, **settings)
