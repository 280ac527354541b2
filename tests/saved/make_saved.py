"""Add a small saved model of each kind to this folder, with the answers that it gives.

Run it before a release that adds a kind or changes what one saves:

    python tests/saved/make_saved.py RELEASE [KIND...]

It writes RELEASE/KIND and RELEASE/KIND.json, for every kind if none is named. They stand for what
users have on their disks, so it never replaces them: later code must open them as they are.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pyspark.ml import Pipeline, PipelineModel

import sparktopic as st
from sparktopic import session

HERE = Path(__file__).parent
SUBJECTS = [
    "river bank water fishing boats shore stream muddy lovely calm pleasant good",
    "money bank loans interest credit market prices debt awful loss bad cruel",
    "match goals players striker league coach café season winning joy superb grief",
]
TEXTS = [
    "Boats were FISHING by the river bank. A lovely, calm shore!",
    "The bank's loans and interest: not good, and an awful loss.",
    "The striker met the coach in a cafe\u0301. <b>Superb</b> goals.",
    "Nothing known here",
]
LEXICON = {"lovely": 3, "calm": 1, "pleasant": 2, "good": 2, "joy": 3, "superb": 4, "winning": 3}
LEXICON |= {"awful": -4, "loss": -2, "bad": -2, "cruel": -3, "grief": -3, "debt": -2}


def corpus() -> pd.DataFrame:
    random = np.random.default_rng(0)

    def text(words: list[str]) -> str:
        pairs = np.reshape(words, (-1, 2))
        return " ".join(f"{' '.join(random.permutation(pairs)[:3].ravel())}." for _ in range(5))

    texts = [text(SUBJECTS[number % 3].split()) for number in range(90)]
    return pd.DataFrame({"id": [f"d{number}" for number in range(90)], "text": texts})


def transformed(stage: Any) -> dict[str, Any]:
    return stage.transform(pd.DataFrame({"text": TEXTS})).drop(columns="text").to_dict("list")


def params(stage: Any) -> dict[str, Any]:
    return {each.name: stage.getOrDefault(each) for each in stage.params if stage.isSet(each)}


def topic_model() -> Any:
    return st.HTM(k=3, maxSets=20, dropRepeated=False, stopWords=["muddy"]).fit(corpus())


def topic_answers(path: str) -> dict[str, Any]:
    model = st.TopicModel.load(path)
    return {
        "topics": model.fitted.describe(3),
        "inferred": st.FittedTopics.load(path).infer(TEXTS),
        "transformed": transformed(model),
    }


def steered_model() -> Any:
    seeds = {"Finance": ["money", "loans"]}
    model = st.HTM(k=3, maxSets=20, dropRepeated=False, seedWords=seeds).fit(corpus())
    return model.rename({2: "Renamed"})


def word_set_answers(path: str) -> dict[str, Any]:
    model = st.WordSetModel.load(path)
    return {"best": model.best(5), "transformed": transformed(model)}


def spaces() -> Any:
    return st.TopicWord2Vec(topicModel=topic_model(), vectorSize=8, minCount=2).fit(corpus())


def space_answers(path: str) -> dict[str, Any]:
    fitted = st.FittedSpaces.load(path)
    return {
        "vectors": [fitted.vector("bank"), st.TopicWord2VecModel.load(path).vector("bank", 1)],
        "similarity": fitted.similarity("bank", "shore"),
        "in context": fitted.similarity("bank", "shore", context=TEXTS[0]),
        "neighbours": fitted.neighbours("bank", 3),
    }


def language_answers(path: str) -> dict[str, Any]:
    return {
        "next": st.WordPredictor.load(path).next_words("river bank water", 2),
        "transformed": transformed(st.FittedLanguageModel.load(path)),
    }


def search_answers(path: str) -> dict[str, Any]:
    searcher = st.SearchIndexModel.load(path).searcher
    hits = {name: searcher.search(TEXTS[1], name, top=3) for name in searcher.rankers}
    return {name: found[["id", "score"]].to_dict("list") for name, found in hits.items()}


def pipeline() -> Any:
    stages = [st.WordSetMiner(maxSets=20, dropRepeated=False), st.LDA(k=3, dropRepeated=False)]
    return Pipeline(stages=stages).fit(corpus())


class Kind(NamedTuple):
    make: Callable[[], Any]
    #: What the model saved at a path answers.
    ask: Callable[[str], Any]


def stages(**given: dict[str, Any]) -> Kind:
    """A Pipeline of stages that are not fitted, by class name and Params."""
    return Kind(
        lambda: Pipeline(stages=[getattr(st, name)(**each) for name, each in given.items()]),
        lambda path: {
            type(each).__name__: params(each) for each in Pipeline.load(path).getStages()
        },
    )


KINDS = {
    "topic-model": Kind(topic_model, topic_answers),
    "word-sets": Kind(
        lambda: st.WordSetMiner(maxSets=20, dropRepeated=False).fit(corpus()), word_set_answers
    ),
    "spaces": Kind(spaces, space_answers),
    "valence": Kind(
        lambda: st.Valence(spaces(), lexicon=LEXICON, explain=2),
        lambda path: transformed(st.Valence.load(path)),
    ),
    "estimators": stages(
        HTM={"k": 5, "wordWeight": 0.5, "stopWords": ["café"]},
        SATM={"k": 6, "maxSize": 3},
        LDA={"k": 2, "docConcentration": [0.1, 0.2]},
        PLSA={"k": 7, "optimizer": "em"},
        WordSetMiner={"minSupport": 4},
        TopicWord2Vec={"k": [2, 3], "vectorSize": 8},
    ),
    "pipeline-model": Kind(pipeline, lambda path: transformed(PipelineModel.load(path))),
    "bm25-index": Kind(lambda: st.SearchIndex(numModels=0).fit(corpus()), search_answers),
    "steered-topic-model": Kind(steered_model, topic_answers),
    "language-model": Kind(
        lambda: st.LanguageModel(k=3, maxSets=20).fit(corpus()), language_answers
    ),
    "search-index": Kind(
        lambda: st.SearchIndex(k=3, numModels=1, maxSets=20, dropRepeated=False).fit(corpus()),
        search_answers,
    ),
    "later-estimators": stages(
        LDA={"k": [2, 4], "seedWords": {"Finance": ["money"]}},
        LanguageModel={"k": 4},
        SearchIndex={"k": 4, "idCol": "key"},
    ),
    "topic-evaluator": Kind(
        lambda: st.TopicEvaluator(top=5, seed=3),
        lambda path: params(st.TopicEvaluator.load(path)),
    ),
}


def answers(kind: str, path: Path) -> str:
    """As JSON."""
    return json.dumps(KINDS[kind].ask(str(path)), indent=1, default=lambda value: value.tolist())


def add(folder: Path, kinds: list[str]) -> None:
    for kind in kinds:
        if kind not in KINDS:
            sys.exit(f"There is no kind {kind}. Choose among {', '.join(KINDS)}.")
        if (folder / kind).exists() or (folder / f"{kind}.json").exists():
            sys.exit(f"{folder / kind} exists, and is never replaced. Name a new release or kind.")
    session.start("local[1]")  # Spark's own Pipeline saves through it.
    for kind in kinds:
        KINDS[kind].make().save(str(folder / kind))
        for checksum in (folder / kind).rglob(".*.crc"):
            checksum.unlink()
        (folder / f"{kind}.json").write_text(answers(kind, folder / kind) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    add(HERE / sys.argv[1], sys.argv[2:] or list(KINDS))
