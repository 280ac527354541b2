"""How fitted models look in a notebook: HTML with no script, in the notebook's own colours."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sparktopic.reporting.rendering import render

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces
    from sparktopic.topics.fitted import FittedTopics

_WORDS = 8


def topics_html(model: FittedTopics) -> str:
    """A table of the model's topics, by id."""
    facts = {
        "topics": model.k,
        "documents": model.summary.documents,
        "words": model.n_words,
        "word sets": len(model.sets),
    }
    note = "" if model.summary.converged else "Fitting stopped at maxIter, before converging."
    return _table("Topic model", facts, model.describe(_WORDS), note)


def spaces_html(spaces: FittedSpaces) -> str:
    """A table of the topics of the largest model, with the size of each one's space."""
    group = spaces.group()
    facts = {"topics": group.k, "words": len(spaces.words), "dimensions": spaces.vectors.shape[1]}
    others = ", ".join(str(each.k) for each in spaces.groups if each is not group)
    note = f"There are also spaces for {others} topics." if others else ""
    return _table("Topic spaces", facts, group.describe(_WORDS), note)


def _table(title: str, facts: dict[str, int], topics: list[dict[str, Any]], note: str) -> str:
    return render("notebook.html", title=title, facts=facts, topics=topics, note=note)
