"""Small spaces made by hand: the first axis is valence, and two topics disagree about `strike`."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from sparktopic import storage
from sparktopic.embeddings.groups import TopicGroup
from sparktopic.embeddings.spaces import KIND, FittedSpaces
from sparktopic.embeddings.valence.scorer import ValenceScorer
from sparktopic.mining.sets import WordSets
from sparktopic.text import languages
from sparktopic.text.encoder import Encoder
from sparktopic.text.repeats import NO_REPEATS
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokeniser
from sparktopic.text.vocabulary import Vocabulary
from sparktopic.topics.fitted import FittedTopics, Summary

RATED = {"superb": 4, "lovely": 3, "good": 2, "win": 3, "joy": 3, "pleasant": 2}
RATED |= {"awful": -4, "cruel": -3, "bad": -2, "kill": -3, "grief": -3, "nasty": -2}
UNRATED = {"splendid": 3, "dreadful": -3, "strike": 0, "killers": 0, "the": 0, "1984": 0}
SUBJECTS = [["goal", "match", "striker"], ["missile", "army", "border"], ["soup", "bread"]]


def strings(words):
    return pa.array(list(words), pa.large_string())


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


def topic_model():
    words = [word for subject in SUBJECTS for word in subject]
    counts = 100 * np.repeat(np.eye(3, dtype=np.float32), list(map(len, SUBJECTS)), axis=0)
    vocabulary = Vocabulary(strings(languages.stem(words, "english")), strings(words))
    encoder = Encoder(Tokeniser.from_settings(TextSettings()), NO_REPEATS, vocabulary)
    weights, summary = np.ones(len(words), np.float32), Summary(3, 0, 800, True, [])
    return FittedTopics(
        encoder, WordSets.empty(2), counts, np.full(3, 0.02), 0.01, weights, np.eye(3), summary
    )


@pytest.fixture(scope="session")
def lexicon():
    return RATED | {"yummy": 3, "fed up": -2, "fed up with joy": 1, ":-)": 2, "😀": 3}


@pytest.fixture(scope="session")
def spaces():
    rng = np.random.default_rng(0)
    valences = RATED | UNRATED | {word: 0 for subject in SUBJECTS for word in subject}
    raw = rng.normal(0, 0.5, (len(valences), 8))
    raw[:, 0] = list(valences.values())
    held, parts = [], []
    for strike, missing in ((3, ["awful", "army"]), (-3, ["joy", "good", "splendid", "goal"])):
        moved = raw + rng.normal(0, 0.1, raw.shape)
        moved[list(valences).index("strike"), 0] = strike
        held.append(np.flatnonzero(~np.isin(list(valences), missing)).astype(np.int32))
        parts.append(unit(moved[held[-1]]))
    words, ends = np.concatenate(held), np.cumsum(list(map(len, held)))
    spans = np.array([[0, ends[0]], ends, [0, 0]])
    counts, notes = np.ones(len(words), np.float32), ["", "", "too small"]
    group = TopicGroup(topic_model(), spans, words, counts, np.concatenate(parts), notes)
    return FittedSpaces(strings(valences), np.full(len(raw), 10), unit(raw), [group])


@pytest.fixture(scope="session")
def unaligned(spaces):
    """The same spaces, with the topics' axes turned, as after training from scratch."""
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(8, 8)))[0]
    group = replace(spaces.group(), vectors=unit(spaces.group().vectors @ turn))
    return replace(spaces, groups=[group], aligned=False)


@pytest.fixture(scope="session")
def saved_spaces(spaces, tmp_path_factory):
    path = tmp_path_factory.mktemp("valence") / "spaces"
    storage.save(path, KIND, *spaces.to_saved(), spark_metadata={})
    return str(path)


@pytest.fixture(scope="session")
def scorer(spaces, lexicon):
    return ValenceScorer.fit(spaces, lexicon)
