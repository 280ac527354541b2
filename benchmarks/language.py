"""Perplexity of every language model, and the speed of scoring on one core.

    python benchmarks/language.py --data DIR [--only quality|speed] [--corpora reuters ap]

`quality` is what `evaluate language` does with its defaults: once as it is, with SATM and HTM at
each set size, and once without close rules. `speed` fits HTM on nine documents in ten and scores
the rest in one thread, from raw text to each document's perplexity. Its rate counts only the words
that get a probability, so stop words and unknown words cost time and add nothing.
"""

from functools import partial
from typing import Any

import corpora
import pandas as pd
from reports import Report, command_line
from timing import timed

import sparktopic as st
from sparktopic.language.settings import PAPER_TABLE

PATHS = {
    "reuters": "reuters21578.parquet",
    "ap": "ap.parquet",
    "20newsgroups": "20newsgroups.parquet",
}
_WITH_SETS = ("aplm", "bowp", "satm", "htm", "htm+cache")
_WARM_UP_DOCUMENTS = 20


def quality(frame: pd.DataFrame) -> dict[str, Any]:
    models = (*PAPER_TABLE, "bigram+weights")
    return {
        "default": st.evaluate_language(frame, models=models, sizes=range(2, 7)),
        "no_close_rules": st.evaluate_language(frame, models=_WITH_SETS, closeRules=False),
    }


def speed(frame: pd.DataFrame, repeats: int) -> dict[str, Any]:
    texts, training = frame["text"][::10], frame.drop(frame.index[::10])
    estimator = st.LanguageModel()
    estimator.fit(training[: 10 * _WARM_UP_DOCUMENTS]).score(texts[:_WARM_UP_DOCUMENTS])
    model, fitting = timed(partial(estimator.fit, training))
    model.score(texts[:_WARM_UP_DOCUMENTS])
    scores, scoring = timed(partial(model.score, texts), repeats)
    words = int(scores["scoredWords"].sum())
    arrays = model.fitted.to_saved()[1].values()
    return {
        "scored_words": words,
        "scoring": scoring,
        "words_per_second": round(words / scoring["seconds"]),
        "fit_seconds": fitting["seconds"],
        "model_megabytes": round(sum(array.nbytes for array in arrays) / 1e6),
    }


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--only", choices=("quality", "speed"), help="run one part")
    parser.add_argument("--corpora", nargs="+", choices=PATHS, default=list(PATHS))
    parser.add_argument("--repeats", type=int, default=5, help="timed runs; the median counts")
    arguments = parser.parse_args()
    report = Report(arguments.out, "language")
    parts = {"quality": quality, "speed": partial(speed, repeats=arguments.repeats)}
    for name in arguments.corpora:
        frame = corpora.read(arguments.data / PATHS[name], arguments.documents)
        for part in [arguments.only] if arguments.only else parts:
            results = parts[part](frame)
            report.save(f"{part} {name}", results)
            print(part, name, results, flush=True)


if __name__ == "__main__":
    main()
