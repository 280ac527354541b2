"""A real SIGKILL before each change that a save makes to the disk, and a real limit on files."""

import shutil
import subprocess
import sys

import pytest

from sparktopic import replacement, storage
from sparktopic.errors import InputError

saves = pytest.importorskip("interrupted_saves", reason="needs fork and resource limits")

REPLACING = ["disk", "objects", "objects-twice"]
FIRST = ["first-objects", "empty"]


@pytest.fixture(scope="module")
def left_by(tmp_path_factory):
    """For a scenario, the path of the model after a save was interrupted at each step."""
    folder = tmp_path_factory.mktemp("interrupted")
    command = [sys.executable, saves.__file__, folder, *REPLACING, *FIRST, "full"]
    subprocess.run(command, check=True)

    def copies(scenario):
        copy = shutil.copytree(folder / scenario, tmp_path_factory.mktemp("copy") / scenario)
        return [each / "model" for each in sorted(copy.iterdir(), key=lambda x: int(x.name))]

    return copies


def assert_next_save_clears_up(path):
    saves.save(path, 3)
    assert saves.version_at(path) == 3
    assert list(path.parent.iterdir()) == [path]
    assert not list(path.glob(".*"))


@pytest.mark.parametrize("scenario", REPLACING)
def test_a_kill_leaves_the_old_model_until_the_new_one_is_whole(left_by, scenario):
    paths = left_by(scenario)
    versions = list(map(saves.version_at, paths))
    assert versions == sorted(versions)
    assert versions.count(saves.OLD) > 10 and versions[-1] == saves.NEW
    assert not all((path / "manifest.json").exists() for path in paths)
    for path, version in zip(paths, versions, strict=True):
        assert storage.exists(path)
        with pytest.raises(InputError, match="add --overwrite"):
            saves.save(path, 3, overwrite=False)
        assert saves.version_at(shutil.copytree(path, path.parents[1] / "copy")) == version
        shutil.rmtree(path.parents[1] / "copy")
        assert_next_save_clears_up(path)


@pytest.mark.parametrize("scenario", FIRST)
def test_a_killed_first_save_is_whole_or_in_nobodys_way(left_by, scenario):
    for path in left_by(scenario):
        if storage.exists(path):
            assert saves.version_at(path) == saves.NEW
        else:
            storage.check_writable(path, overwrite=False)
        assert_next_save_clears_up(path)


def test_no_room_leaves_the_old_model_and_no_litter(left_by):
    *refused, saved = left_by("full")
    assert len(refused) > 10 and saves.version_at(saved) == saves.NEW
    for path in refused:
        assert saves.version_at(path) == saves.OLD
        assert list(path.parent.iterdir()) == [path]


def test_what_was_put_there_after_a_kill_stands(left_by):
    first, second, *_ = (path for path in left_by("disk") if not path.exists())
    saves.save(first.parent / "other", 5)
    (first.parent / "other").rename(first)
    storage.check_writable(first, overwrite=True)
    assert saves.version_at(first) == 5
    second.mkdir()
    (second / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a folder that sparktopic saved"):
        saves.save(second, 3)
    assert (second / "notes.txt").read_text() == "mine"


def test_a_killed_save_behind_a_uri(left_by, mount, tmp_path):
    halfway = [path for path in left_by("objects") if not (path / "manifest.json").exists()]
    for number, path in enumerate([halfway[0], halfway[-1]]):
        shutil.copytree(path.parent, tmp_path / f"[{number}]")
        uri = f"{mount}/[{number}]/model"
        assert saves.version_at(uri) == saves.OLD
        saves.save(uri, 3)
        assert saves.version_at(uri) == 3
        assert [each.name for each in (tmp_path / f"[{number}]").iterdir()] == ["model"]


def test_of_two_saves_at_once_the_later_wins_whole(tmp_path):
    target = replacement.destination(tmp_path / "model")
    with pytest.raises(OSError, match="another run"), replacement.replacing(target) as new:
        saves.save(tmp_path / "model", 4)
        new.make_folder()
    assert saves.version_at(tmp_path / "model") == 4
