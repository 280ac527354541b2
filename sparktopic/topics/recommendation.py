"""The result of a sweep: each number of topics with its measures, and the one to choose."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from sparktopic import charts
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike

if TYPE_CHECKING:
    import pandas as pd

# More topics are of use if they lower perplexity by this share, and by as much for each doubling.
_WORTHWHILE = 0.01
# Qualities that differ by less than this share are as good as each other.
_NOISE = 0.03


@dataclass(frozen=True)
class Candidate:
    """One number of topics. `topics` is as `FittedTopics.describe` gives it."""

    k: int
    perplexity: float
    npmi: float
    diversity: float
    topics: list[dict[str, Any]]

    @property
    def quality(self) -> float:
        """Coherence, lowered for repeated words."""
        return self.npmi - abs(self.npmi) * (1 - self.diversity)

    def row(self) -> dict[str, Any]:
        measures = {name: getattr(self, name) for name in _MEASURES}
        return {"k": self.k, **measures, "flagged": sum(bool(x["flag"]) for x in self.topics)}


_MEASURES = {
    "perplexity": "held-out perplexity (lower is better)",
    "npmi": "coherence (NPMI)",
    "diversity": "diversity of top words",
    "quality": "coherence × diversity",
}


def levels_off(candidates: Sequence[Candidate]) -> Candidate | None:
    """The fewest topics after which more do not predict better, if more were tried."""
    ordered = sorted(candidates, key=attrgetter("k"))
    for index, fewer in enumerate(ordered[:-1]):
        if not any(_is_worthwhile(fewer, more) for more in ordered[index + 1 :]):
            return fewer
    return None


def _is_worthwhile(fewer: Candidate, more: Candidate) -> bool:
    doublings = max(1, math.log2(more.k / fewer.k))
    return math.log(fewer.perplexity / more.perplexity) > _WORTHWHILE * doublings


@dataclass(frozen=True)
class Sweep:
    """The recommended number of topics, the reason, and every candidate by rising k."""

    best: int
    reason: str
    candidates: list[Candidate]

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> Sweep:
        ordered = sorted(candidates, key=attrgetter("k"))
        fewest, most = ordered[0].k, ordered[-1].k
        if best := levels_off(ordered):
            reason = (
                f"Held-out perplexity levels off at {best.k} topics: more, up to {most}, lower it "
                f"by under {_WORTHWHILE:.0%} for each doubling."
            )
        else:
            top = max(candidate.quality for candidate in ordered)
            best = [each for each in ordered if each.quality >= top - _NOISE * abs(top)][-1]
            reason = (
                f"Held-out perplexity still falls at {most} topics, so it marks no natural number. "
                f"{best.k} is the most topics whose coherence × diversity ({best.quality:.3f}) is "
                f"within {_NOISE:.0%} of the best."
            )
        if best.k == most:
            reason += " That is the most that was tried, so more may be better still."
        elif best.k == fewest and fewest > 2:
            reason += " That is the fewest that was tried, so fewer may do as well."
        return cls(best.k, reason, ordered)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For each count: `k`, `perplexity`, `npmi`, `diversity`, `quality` and `flagged`."""
        return [candidate.row() for candidate in self.candidates]

    @property
    def table(self) -> pd.DataFrame:
        """`rows` as a table."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    def topics(self, k: int | None = None) -> pd.DataFrame:
        """The topics that the sweep found for `k`, by default the best."""
        import pandas as pd

        found = {candidate.k: candidate.topics for candidate in self.candidates}
        if (k := k or self.best) not in found:
            raise InputError(f"The sweep did not try {k} topics. Choose one of {list(found)}.")
        return pd.DataFrame(found[k])

    def plot(self, path: PathLike, overwrite: bool = False) -> None:
        """Draw the measures in a .png, .svg or .pdf file."""
        rows = self.rows
        counts = [row["k"] for row in rows]
        panels = [
            charts.Panel("topics", label, counts, {"": [row[name] for row in rows]}, self.best)
            for name, label in _MEASURES.items()
        ]
        charts.write_chart(path, f"Recommended: {self.best} topics", panels, overwrite)

    def __repr__(self) -> str:
        return f"{self.table.to_string(index=False)}\n\n{self.reason}"
