"""Models that earlier releases saved open, and answer as they did. `make_saved.py` adds them."""

import json
import shutil

import pytest
from make_saved import HERE, KINDS, add, answers

from sparktopic import storage
from sparktopic.errors import InputError

SAVED = sorted(path.with_suffix("") for path in HERE.glob("*/*.json"))
OUR_FOLDERS = [path for path in SAVED if (path / "manifest.json").exists()]


def name(path):
    return f"{path.parent.name}/{path.name}"


def assert_holds(given, expected, where="answers"):
    """Later code may add keys. Numbers differ a little between processors."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(given[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(given, expected, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    elif isinstance(expected, float):
        # A missing text is NaN in pandas 3, and None before.
        given = float("nan") if given is None else given
        assert given == pytest.approx(expected, rel=1e-3, abs=1e-4, nan_ok=True), where
    else:
        assert given == expected, where


@pytest.mark.parametrize("path", SAVED, ids=name)
def test_a_saved_model_answers_as_it_did(path, request):
    if path not in OUR_FOLDERS:
        request.getfixturevalue("spark")
    expected = json.loads(path.with_suffix(".json").read_text())
    assert_holds(json.loads(answers(path.name, path)), expected)


@pytest.mark.parametrize("path", OUR_FOLDERS, ids=name)
def test_any_file_cut_short_is_refused(path, tmp_path):
    copy = shutil.copytree(path, tmp_path / "copy")
    for file in filter(lambda each: each.is_file(), copy.rglob("*")):
        whole = file.read_bytes()
        for length in (0, len(whole) // 2):
            file.write_bytes(whole[:length])
            with pytest.raises(InputError, match="incomplete"):
                KINDS[path.name].ask(str(copy))
        file.write_bytes(whole)


@pytest.mark.parametrize("path", OUR_FOLDERS, ids=name)
def test_a_later_format_is_refused_whatever_else_changed(path, tmp_path):
    copy = shutil.copytree(path, tmp_path / "copy")
    (copy / "manifest.json").write_text(json.dumps({"sparktopic_format": storage.FORMAT + 1}))
    with pytest.raises(InputError, match="Upgrade sparktopic"):
        KINDS[path.name].ask(str(copy))


def test_saved_models_are_never_made_again():
    with pytest.raises(SystemExit, match="never replaced"):
        add(SAVED[0].parent, [SAVED[0].name])
