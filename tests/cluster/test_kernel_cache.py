"""Kernels work, and are cached where that is possible, on machines with little to write to."""

import shutil
from pathlib import Path

import pytest

import sparktopic

KERNEL = """
from sparktopic.jit import kernel

@kernel
def double(x):
    return 2 * x
"""
CALL = """
import json, sys
if "task" in sys.argv:
    from pyspark import TaskContext
    TaskContext._getOrCreate()
from kernels import double
print(json.dumps([double(21), sum(double.stats.cache_hits.values())]))
"""


@pytest.fixture
def no_home(tmp_path):
    """Nobody can make a folder inside a file, not even root."""
    (tmp_path / "home").touch()
    return dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{tmp_path}/home/inside")


def test_a_zipped_package_works_with_nowhere_to_cache_kernels(tmp_path, python, no_home):
    root = Path(sparktopic.__file__).parents[1]
    archive = shutil.make_archive(str(tmp_path / "package"), "zip", root, "sparktopic")
    script = """
import json, pyarrow
from sparktopic.text import strings
print(json.dumps([strings.__file__, strings.hash_strings(pyarrow.array(["oil"])).tolist()]))
"""
    source, hashes = python("-c", script, PYTHONPATH=archive, **no_home)
    assert source.startswith(archive)
    assert hashes == python("-c", script)[1]


def test_only_a_task_falls_back_on_sparks_folder(tmp_path, python, no_home):
    (tmp_path / "kernels.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    variables = no_home | {"SPARK_LOCAL_DIRS": f"{scratch},elsewhere"}
    assert python("-c", CALL, **variables) == [42, 0]
    assert not any(scratch.iterdir())
    assert python("-c", CALL, "task", **variables) == [42, 0]
    assert python("-c", CALL, "task", **variables) == [42, 1]
