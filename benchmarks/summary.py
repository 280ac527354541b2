"""Print the tables of docs/benchmarks.md from the results of wide.py, and draw the README's chart.

python benchmarks/summary.py
"""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

RESULTS = Path(__file__).parent / "results" / "wide.json"
CHART = Path(__file__).parents[1] / "docs" / "images" / "speed.png"
_NAMES = {
    "mllib": "MLlib",
    "bigartm": "BigARTM",
    "pyldavis": "pyLDAvis",
    "vader": "VADER",
    "nltk": "NLTK",
}
_OURS, _PEERS = "#1f6fb4", "#9aa3ab"


def name_of(peer: str) -> str:
    tool = peer.partition("_")[0]
    return _NAMES.get(tool, tool) + (" with our β" if peer.endswith("_beta") else "")


def ratio_of(run: dict[str, Any], our_seconds: float) -> tuple[float, bool]:
    """A peer's time over ours, and whether it would have needed more."""
    if "more_than" in run:
        return run["more_than"], True
    return run["seconds"] / our_seconds, "stopped" in run


def spelt(run: dict[str, Any], our_seconds: float) -> str:
    ratio, is_more = ratio_of(run, our_seconds)
    if run.get("at_most"):
        return f"{ratio:.1f}× to {run['at_most']:.1f}×"
    return (
        f"over {int(ratio) if ratio > 10 else int(ratio * 10) / 10:g}×"
        if is_more
        else f"{ratio:.1f}×"
    )


def cost(run: dict[str, Any] | None) -> str:
    if run is None:
        return ""
    return f"{run['seconds']:.{int(run['seconds'] < 20)}f} s, {run['peak_gb']['rss']:.1f} GB"


def table(features: dict[str, Any]) -> str:
    lines = ["| Command | CLI | Python | spark-submit | Peer: its time over the CLI's |"]
    lines.append("|---" * 5 + "|")
    for name, runs in features.items():
        peers = "; ".join(
            f"{name_of(peer)} {spelt(run, runs['cli']['seconds'])}"
            for peer, run in runs.get("peers", {}).items()
        )
        costs = (cost(runs.get(interface)) for interface in ("cli", "python", "spark-submit"))
        lines.append(f"| {' | '.join([name, *costs, peers])} |")
    return "\n".join(lines)


def draw(features: dict[str, Any]) -> None:
    figure = Figure((9, 2.5), layout="constrained")
    titles = {"fit lda": "Fit LDA to our perplexity", "transform": "Apply the same topics"}
    for place, (name, title) in enumerate(titles.items(), 1):
        runs, axes = features[name], figure.add_subplot(1, 2, place)
        ours = runs["cli"]["seconds"]
        peers = sorted(runs["peers"].items(), key=lambda item: ratio_of(item[1], ours))
        times = [ours, *(ours * ratio_of(run, ours)[0] for _, run in peers)]
        names = ["sparktopic", *(name_of(peer) for peer, _ in peers)]
        bars = axes.barh(names, times, color=[_OURS] + [_PEERS] * len(peers))
        axes.bar_label(bars, [f"{ours:.0f} s", *(spelt(run, ours) for _, run in peers)], padding=4)
        axes.set(title=title, xlabel="seconds", xlim=(0, 1.25 * max(times)))
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("English Wikipedia, 64 topics: whole processes from raw text, on two cores")
    figure.savefig(CHART, dpi=110)


def main() -> None:
    results = json.loads(RESULTS.read_text())
    for label, found in results.items():
        if "features" in found:
            print(f"{label}: {found['documents']:,} documents, {found['words']:,} words\n")
            print(table(found["features"]), end="\n\n")
    draw(results["enwiki"]["features"])


if __name__ == "__main__":
    main()
