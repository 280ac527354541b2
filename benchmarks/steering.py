"""What a sweep costs beside separate fits, and what seed words do for agreement with labels.

    python benchmarks/steering.py --data DIR   # DIR holds 20newsgroups.parquet

sweep: HTM from text in pandas, after a warm-up. A separate fit is scored as the sweep's are.
seeds: three words for each group, from newsgroup-seeds.txt. Models are fitted on the training
split, and each test post's main topic is compared with its group. For accuracy, unseeded topics are
paired with groups in the best possible way, and seeded ones by their names.
"""

import argparse
from pathlib import Path
from typing import Any

import corpora
import pandas as pd
from quality import over_seeds
from reports import Report, command_line
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from timing import timed

import sparktopic as st

_COUNTS = [5, 10, 15, 20, 30, 40, 60]
_WARM_UP_DOCUMENTS = 1_000


def sweep(frame: pd.DataFrame, arguments: argparse.Namespace, report: Report) -> None:
    def separate(documents: pd.DataFrame) -> None:
        held_out = documents[::10]
        for k in _COUNTS:
            fitted = st.HTM(k=k).fit(documents.drop(held_out.index))
            fitted.logPerplexity(held_out)

    separate(frame[:_WARM_UP_DOCUMENTS])
    st.sweep(frame[:_WARM_UP_DOCUMENTS], _COUNTS)
    found, together = timed(lambda: st.sweep(frame, _COUNTS))
    _, apart = timed(lambda: separate(frame))
    results = {"sweep": together, "separate": apart, "best": found.best, "rows": found.rows}
    print(found, together, apart, sep="\n", flush=True)
    report.save("sweep", results)


def seeds(frame: pd.DataFrame, arguments: argparse.Namespace, report: Report) -> None:
    training, test = (frame[frame["split"] == name] for name in ("train", "test"))
    words = st.read_seed_words(Path(__file__).with_name("newsgroup-seeds.txt"))
    for name, given in ("unseeded", []), ("seeded", words):

        def run(seed: int, given: Any = given) -> dict[str, float]:
            model = st.HTM(k=len(words), seedWords=given, seed=seed).fit(training)
            found = model.transform(test)["topicLabel"].fillna("")
            table = pd.crosstab(found, test["label"]).to_numpy()
            best = table[linear_sum_assignment(-table)].sum()
            right = (found == test["label"]).sum() if given else best
            nmi = normalized_mutual_info_score(test["label"].tolist(), found.tolist())
            return {"nmi": round(nmi, 4), "accuracy": round(float(right) / len(test), 4)}

        report.save(f"seeds/{name}", over_seeds(name, run, arguments.seeds))


def main() -> None:
    parts = {"sweep": sweep, "seeds": seeds}
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--seeds", type=int, default=3, help="how many random seeds to average")
    arguments = parser.parse_args()
    frame = corpora.read(arguments.data / "20newsgroups.parquet", arguments.documents)
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(frame, arguments, Report(arguments.out, "steering", ["scikit-learn"]))


if __name__ == "__main__":
    main()
