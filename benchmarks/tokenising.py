"""Text to token ids on one core: sparktopic against a Python regex and dict.

    python benchmarks/tokenising.py --data DIR

Each tool starts from its own form of the texts, in memory. `corpus` is all that a fit does: markup,
sentences, stop words, stemming, repeated sentences and the vocabulary. `tokeniser` stops before the
last two. The baseline only lower-cases, splits and numbers the words, with no Python code for each
word. Words are counted by white space, so that every rate has the same numerator.
"""

import re
from collections import defaultdict
from functools import partial
from itertools import count

import corpora
import pyarrow as pa
from reports import Report, command_line
from timing import timed

from sparktopic.text.corpus import Corpus
from sparktopic.text.encoder import as_column, pieces
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokenised, Tokeniser

PATHS = {name: source.path for name, source in corpora.SOURCES.items()} | {
    "enwiki": "enwiki/part-00.parquet"
}
_WARM_UP_DOCUMENTS = 200


def regex_and_dict(texts: list[str]) -> list[list[int]]:
    find_words = re.compile(r"\w+").findall
    id_of = defaultdict(count().__next__).__getitem__
    return [list(map(id_of, find_words(text.lower()))) for text in texts]


def corpus(column: pa.Array) -> Corpus:
    return Corpus.from_texts(column, TextSettings(), partitions=1)


def tokeniser(column: pa.Array) -> list[Tokenised]:
    return list(map(Tokeniser.from_settings(TextSettings()), pieces([column])))


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs; the median counts")
    arguments = parser.parse_args()
    report = Report(arguments.out, "tokenising")
    pa.set_cpu_count(1)
    for name, path in PATHS.items():
        texts = corpora.read(arguments.data / path, arguments.documents)["text"].tolist()
        column, words = as_column(texts), sum(len(text.split()) for text in texts)
        results = {}
        for tool, given in ((regex_and_dict, texts), (corpus, column), (tokeniser, column)):
            tool(given[:_WARM_UP_DOCUMENTS])
            _, times = timed(partial(tool, given), arguments.repeats)
            results[tool.__name__] = times
            rate = words / times["seconds"]
            ratio = results["regex_and_dict"]["seconds"] / times["seconds"]
            times |= {"words_per_second": round(rate), "times_baseline": round(ratio, 2)}
            print(f"{name:<13}{tool.__name__:<15}{rate:12,.0f} words/s {ratio:5.2f}×", flush=True)
        report.save(name, {"path": path, "words": words} | results)


if __name__ == "__main__":
    main()
