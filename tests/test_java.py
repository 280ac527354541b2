import os

import pytest

from sparktopic import java
from sparktopic.errors import InputError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins for Java are shell scripts")


def install(home, version):
    """A program that answers as Java `version` does, or fails like macOS's stub if it is None."""
    program = home / "bin" / "java"
    program.parent.mkdir(parents=True)
    answer = f"echo '  java.home = {home}\n  java.specification.version = {version}' >&2"
    program.write_text(f"#!/bin/sh\n{answer if version else 'exit 1'}\n")
    program.chmod(0o755)
    return home


@pytest.fixture(autouse=True)
def machine_without_java(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "my java"))
    monkeypatch.setenv("PATH", str(tmp_path / "system" / "bin"))
    monkeypatch.setenv("SPARKTOPIC_CONDA_CHANNEL", (tmp_path / "no channel").as_uri())
    monkeypatch.setattr(java, "_prefix", lambda: tmp_path / "data" / "jdk")
    monkeypatch.setattr(java, "spark_version", lambda: (4, 0))


@pytest.mark.parametrize(
    ("spark", "in_java_home", "source"),
    [
        ((4, 0), "21", "JAVA_HOME"),
        ((4, 0), "1.8", "PATH"),
        ((4, 0), "25", "PATH"),
        ((4, 2), "25", "JAVA_HOME"),
        ((3, 5), "1.8", "JAVA_HOME"),
        ((3, 5), "21", "PATH"),
        ((4, 0), None, "PATH"),
    ],
)
def test_the_first_java_that_suits_spark_wins(tmp_path, monkeypatch, spark, in_java_home, source):
    monkeypatch.setattr(java, "spark_version", lambda: spark)
    homes = {
        "JAVA_HOME": install(tmp_path / "my java", in_java_home),
        "PATH": install(tmp_path / "system", "17"),
    }
    found = java.require()
    assert (found.source, found.home) == (source, homes[source])


def test_an_unsuitable_java_is_named_with_the_way_out(tmp_path):
    install(tmp_path / "system", "11")
    with pytest.raises(InputError, match=r"needs Java 17 to 21.*Java 11.*`sparktopic setup`"):
        java.require()


def test_a_jdk_is_fetched_only_once(monkeypatch):
    fetched = []
    monkeypatch.setattr(java, "_fetch", lambda to: fetched.append(install(to / "lib/jvm", "17")))
    assert (
        str(java.ensure())
        == str(java.ensure())
        == f"Java 17 at {fetched[0]} (fetched by sparktopic)"
    )
    assert len(fetched) == 1


def test_a_failed_fetch_is_explained_and_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match=r"Could not fetch a JDK.*JAVA_HOME"):
        java.ensure()
    assert list((tmp_path / "data").iterdir()) == []
