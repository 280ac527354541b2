"""On a cluster, the driver searches for topics while the executors mine."""

import threading

import pytest
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic import progress
from sparktopic.topics import training


@pytest.fixture
def on_a_cluster(monkeypatch):
    """Take this process's threads for executors."""
    monkeypatch.setattr(training, "is_one_machine", lambda: False)
    monkeypatch.setattr(training, "LocalPartitions", type("Unused", (), {}))


@pytest.mark.parametrize("kind", [st.HTM, st.SATM])
def test_the_search_runs_beside_mining_and_changes_nothing(kind, request, monkeypatch):
    planted = plant()
    estimator = kind(k=3, seedWords=[planted.words[:2]])
    in_turn = estimator.fit(planted.frame())

    request.getfixturevalue("on_a_cluster")
    both = threading.Barrier(2, timeout=60)
    for name in "mine", "search":
        function = getattr(training, name)
        monkeypatch.setattr(training, name, lambda *x, f=function: (both.wait(), f(*x))[1])
    assert_same_model(estimator.fit(planted.frame()), in_turn)


def test_background_work_reports_while_awaited_and_stops_when_abandoned():
    heard, may_end = [], threading.Event()

    def work():
        while not may_end.wait(0.01):
            progress.report("Working")
        return 7

    def listen(stage, *_):
        heard.append(stage)
        may_end.set()

    with pytest.raises(KeyError), progress.in_background(work):
        raise KeyError
    with progress.listening(listen), progress.in_background(work) as result:
        assert result() == 7
    assert set(heard) == {"Working"}
