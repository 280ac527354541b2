"""Saves that are killed, or run out of room, in forked copies of a process with no threads.

Run as `interrupted_saves.py FOLDER SCENARIO...`. FOLDER/SCENARIO/1, 2... each hold what one
interrupted save left behind. The last save is the first that ran to its end.
"""

import os
import resource
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa

from sparktopic import storage
from sparktopic.errors import InputError
from sparktopic.filesystems import LocalPlace

KIND = "topic model"
OLD, NEW = 1, 2
REFUSED = 3
_CHANGES = {"open", "os.link", "os.mkdir", "os.rename", "os.remove", "os.rmdir"}


def save(path, version, overwrite=True):
    """Every file tells its version, and has the same size in each."""
    arrays = {"words": pa.array([str(version)]), "phi": np.full(600, version, np.float32)}
    meta = {"version": version}
    storage.save(path, KIND, meta, arrays, spark_metadata=meta, overwrite=overwrite)


def version_at(path):
    meta, arrays = storage.load(path, KIND)
    (version,) = {meta["version"], int(arrays["words"][0].as_py()), *arrays["phi"].tolist()}
    return version


def move_file_by_file(source, target):
    """A rename as an object store does it: each object appears whole, then its source goes."""
    if source.is_folder():
        target.make_folder()
        for name in source.names():
            move_file_by_file(source / name, target / name)
        source.path.rmdir()
    else:
        target.path.hardlink_to(source.path)
        source.path.unlink()


def kill_at(step):
    steps = count(1)

    def hook(event, arguments):
        reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in _CHANGES and not reads and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def limit_files(step):
    resource.setrlimit(resource.RLIMIT_FSIZE, (200 * (step - 1),) * 2)


def interrupted(path, interrupt, step):
    """The exit code of a save that meets `interrupt`."""
    if not (child := os.fork()):
        code = 1
        try:
            interrupt(step)
            save(path, NEW)
            code = 0
        except InputError as error:
            code = REFUSED if "free space" in str(error) else 1
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def run(folder, scenario):
    start = folder / "start"
    start.mkdir(parents=True)
    if "empty" in scenario:
        (start / "model").mkdir()
    elif "first" not in scenario:
        save(start / "model", OLD)
    if "twice" in scenario:  # from a save killed with half of its files moved in
        for step in count(1):
            shutil.rmtree(start)
            save(start / "model", OLD)
            assert interrupted(start / "model", kill_at, step)
            if list(start.glob(".*/arriving.json")) and (start / "model/meta.json").exists():
                break
    full = "full" in scenario
    for step in count(1):
        shutil.copytree(start, folder / str(step))
        code = interrupted(folder / str(step) / "model", limit_files if full else kill_at, step)
        if not code:
            return shutil.rmtree(start)
        assert code == (REFUSED if full else -signal.SIGKILL), (scenario, step, code)


if __name__ == "__main__":
    rename = LocalPlace.rename
    for scenario in sys.argv[2:]:
        LocalPlace.rename = move_file_by_file if "objects" in scenario else rename
        run(Path(sys.argv[1], scenario), scenario)
