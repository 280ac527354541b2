"""BigARTM's `online` and `offline` EM, smoothed as LDA, with its batches in memory."""

import ctypes
import os
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from corpora import Task
from pyarrow import csv
from race import Clock

from peers import DECAY, UPDATES_PER_PASS
from peers.text import Text
from sparktopic.partitions import local_cores

_SETTINGS = {"alpha": 0.1, "beta": 0.01, "num_document_passes": 10}
# EM does not starve the words that a batch lacks, so its first steps can be whole ones.
_OFFSET = 1.0


def train(given: Task | Text, clock: Clock, variant: str) -> None:
    # Its generated messages load only in protobuf's Python parser. No data passes through that
    # on the clock: the C++ library builds the batches and holds them.
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"
    import artm

    cores, (task, words) = local_cores(), Task.of(given)
    batch_size = -(-len(task.counts) // (UPDATES_PER_PASS * cores))
    _write_uci(task)
    vectorizer = artm.BatchVectorizer(
        data_path=".",
        data_format="bow_uci",
        collection_name="task",
        target_folder="batches",
        batch_size=batch_size,
        batch_name_type="guid",
    )
    model = artm.ARTM(
        num_topics=task.k,
        num_processors=cores,
        num_document_passes=_SETTINGS["num_document_passes"],
        seed=task.seed,
        regularizers=[
            artm.SmoothSparseThetaRegularizer(name="alpha", tau=_SETTINGS["alpha"]),
            artm.SmoothSparsePhiRegularizer(name="beta", tau=_SETTINGS["beta"]),
        ],
    )
    batches = _import_batches(model, artm.messages.ImportBatchesArgs.BATCH_FIELD_NUMBER)

    def topic_words() -> np.ndarray:
        phi, tokens, _ = model.get_phi_dense()
        matrix = np.zeros((task.n_words, task.k), np.float32)
        matrix[[int(name) for _, name in tokens]] = phi
        return matrix

    schedule = {"update_every": cores, "tau0": _OFFSET, "kappa": DECAY}
    settings = _SETTINGS | {"batch_size": batch_size} | (schedule if variant == "online" else {})
    clock.start(settings | words)
    model.initialize(vectorizer.dictionary)
    groups = [batches[start : start + cores] for start in range(0, len(batches), cores)]
    for step in count():
        if variant == "online":
            group, rate = groups[step % len(groups)], (_OFFSET + step) ** -DECAY
            # The weights put the counts on the scale of the corpus, which β is meant for.
            weights = [len(batches) / len(group)] * len(group)
            model.master.fit_online(group, weights, [len(group)], [rate], [1 - rate], False)
            clock.step((step + 1) / len(groups), topic_words)
        else:
            model.master.fit_offline(batches, [1.0] * len(batches), 1)
            clock.step(step + 1, topic_words)


def _write_uci(task: Task) -> None:
    counts = task.counts
    Path("vocab.task.txt").write_text("".join(f"{word}\n" for word in range(task.n_words)))
    documents = np.repeat(np.arange(1, len(counts) + 1), np.diff(counts.indptr))
    table = pa.table([documents, counts.ids + 1, counts.values], ["document", "word", "count"])
    with Path("docword.task.txt").open("wb") as file:
        file.write(f"{len(counts)}\n{task.n_words}\n{len(table)}\n".encode())
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=" "))


def _import_batches(model: Any, field: int) -> list[str]:
    """Hand each batch file to the library as a message with one field; return the batches' ids."""
    from google.protobuf.internal.encoder import _VarintBytes as varint

    paths = sorted(Path("batches").glob("*.batch"))
    for path in paths:
        batch = path.read_bytes()
        message = varint(field << 3 | 2) + varint(len(batch)) + batch
        length = ctypes.c_int64(len(message))
        if model._lib.cdll.ArtmImportBatches(model.master.master_id, length, message) < 0:
            raise RuntimeError(f"BigARTM refused the batch {path.name}.")
    return [path.stem for path in paths]
