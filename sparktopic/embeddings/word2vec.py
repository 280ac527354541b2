"""Training one space with gensim, through a file on the local disk."""

import tempfile
from pathlib import Path

import numpy as np

from sparktopic.embeddings.lines import END, chunks, keep_chances
from sparktopic.embeddings.settings import Schedule
from sparktopic.embeddings.weights import Weights
from sparktopic.spool import scratch_folder

# gensim reads lines until it has over 10,000 tokens, and silently drops known words past the
# 10,000th. Every line ends with a token that it does not know. With at most 100 tokens a line, a
# batch has more of those than it has tokens too many, so no word is dropped.
LONGEST_LINE = 99

_WORDS_PER_THREAD = 100_000


def train_word2vec(
    lines: np.ndarray,
    counts: np.ndarray,
    words: np.ndarray,
    start: Weights,
    schedule: Schedule,
    threads: int,
    seed: int,
    movable: np.ndarray | None = None,
) -> Weights:
    """The weights of `words` after training from `start`; other words in `lines` are skipped.

    counts : int64 (n_words,), of all ids in `lines`
    words : int (n,), ids; the rows of `start`, `movable` and the result
    """
    from gensim.models import Word2Vec

    # Tokens of one width let NumPy write the file, and gensim's threads split it evenly.
    names = np.char.zfill(np.arange(len(counts)).astype("S"), len(str(len(counts))))
    names = names.astype(f"S{len(str(len(counts)))}")
    spelled = np.append(np.char.add(names, b" "), b"-" * names.itemsize + b"\n")
    keep = np.zeros(len(counts) + 1, np.float32)
    keep[words], keep[END] = keep_chances(counts[words], schedule.subsample), 1

    model = Word2Vec(
        vector_size=start.inputs.shape[1],
        sg=schedule.architecture == "skipgram",
        window=schedule.window,
        negative=schedule.negatives,
        alpha=schedule.rate,
        sample=0,
        min_count=0,
        sorted_vocab=0,
        workers=min(threads, 1 + len(lines) // _WORDS_PER_THREAD),
        seed=seed % (1 << 32),
    )
    keys = names[words].astype("U").tolist()
    model.build_vocab_from_freq(dict(zip(keys, counts[words].tolist(), strict=True)))
    model.wv.vectors[:], model.syn1neg[:] = start.inputs, start.outputs
    if movable is not None:
        model.wv.vectors_lockf = movable.astype(np.float32)

    random = np.random.default_rng(seed % (1 << 63))
    rates = np.linspace(schedule.rate, schedule.rate / 500, schedule.epochs + 1).tolist()
    with tempfile.TemporaryDirectory(dir=scratch_folder()) as folder:
        path = Path(folder, "lines.txt")
        for epoch in range(schedule.epochs):
            tokens, known = _write_epoch(path, lines, keep, spelled, random)
            trained, _ = model.train(
                corpus_file=str(path),
                total_words=tokens,
                epochs=1,
                start_alpha=rates[epoch],
                end_alpha=rates[epoch + 1],
            )
            if trained < known - model.workers + 1:  # a thread may start inside a word
                raise RuntimeError(f"gensim trained on {trained:,} of {known:,} words.")
    return Weights(model.wv.vectors, model.syn1neg)


def _write_epoch(
    path: Path,
    lines: np.ndarray,
    keep: np.ndarray,
    spelled: np.ndarray,
    random: np.random.Generator,
) -> tuple[int, int]:
    """Write what subsampling keeps, which gensim then need not parse. Count tokens and words."""
    tokens = words = 0
    with path.open("wb") as file:
        for chunk in chunks(lines):
            kept = chunk[random.random(len(chunk), np.float32) < keep[chunk]]
            file.write(spelled[kept].data)
            tokens, words = tokens + len(kept), words + int(np.count_nonzero(kept != END))
    return tokens, words
