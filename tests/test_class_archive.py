import re
import sys

import pytest

from sparktopic import class_archive
from sparktopic.java import Java
from sparktopic.spark_defaults import JVM_OPTIONS

# Stands for a JVM: writes the file that its options name, and ends with the given status.
JVM = """
import os, shlex, sys
open(shlex.split(os.environ["SPARK_SUBMIT_OPTS"])[-1].partition("=")[2], "w").write("classes")
sys.exit(int(sys.argv[1]))
"""
WORKS, FAILS = ([sys.executable, "-c", JVM, status] for status in "01")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "my cache"
    monkeypatch.setattr(class_archive.platformdirs, "user_cache_path", lambda *_, **__: folder)
    return folder


def java_in(folder, version=17):
    (folder / "lib").mkdir(parents=True)
    return Java(folder, version, "PATH")


def test_an_archive_is_made_once_and_then_used(cache, tmp_path):
    java = java_in(tmp_path / "jdk")
    assert class_archive.jvm_options(java) == JVM_OPTIONS
    archive = class_archive.ensure(java, WORKS)
    assert class_archive.ensure(java, FAILS) == archive
    assert re.search('"-XX:SharedArchiveFile=(.*)"', class_archive.jvm_options(java))[1] == (
        archive.as_posix()
    )


def test_another_java_gets_its_own_archive_in_place_of_the_old(cache, tmp_path):
    old, new = java_in(tmp_path / "old"), java_in(tmp_path / "new")
    class_archive.ensure(old, WORKS)
    assert class_archive.jvm_options(new) == JVM_OPTIONS
    archive = class_archive.ensure(new, WORKS)
    assert list(cache.iterdir()) == [archive]


def test_a_failed_rehearsal_or_an_old_java_leaves_no_archive(cache, tmp_path):
    assert class_archive.ensure(java_in(tmp_path / "jdk"), FAILS) is None
    assert class_archive.ensure(java_in(tmp_path / "old", 11), WORKS) is None
    assert list(cache.iterdir()) == []
