"""A model's topics as tables, and those as CSV files that a spreadsheet can open safely."""

import csv
import io
from pathlib import Path
from typing import Any

from sparktopic.spreadsheets import as_text
from sparktopic.topics.fitted import FittedTopics

Rows = list[dict[str, Any]]


def topic_rows(model: FittedTopics, top: int) -> Rows:
    """One row for each topic, as `describe` has it, with its lists as text."""
    return [
        topic
        | {
            "words": ", ".join(topic["words"]),
            "word_sets": ", ".join(map("+".join, topic["word_sets"])),
        }
        for topic in model.describe(top)
    ]


def word_rows(model: FittedTopics, top: int) -> Rows:
    """One row for each of a topic's top words, with p(word | topic) and its expected count."""
    phi = model.word_probabilities()
    return [
        {
            "topic": topic,
            "label": model.labels[topic],
            "rank": rank,
            "word": model.vocabulary[word],
            "probability": float(phi[word, topic]),
            "count": round(float(model.counts[word, topic]), 2),
        }
        for topic, words in enumerate(model.top_words(top).tolist())
        for rank, word in enumerate(words, 1)
    ]


def write_csv(rows: Rows, path: Path) -> None:
    """Text is quoted and numbers are not, as in `--out TABLE`."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row.values())
    text = table.getvalue()
    # Without a byte order mark, Excel reads the file in the machine's old code page.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
