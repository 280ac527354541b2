import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from sparktopic import storage
from sparktopic.errors import InputError

KIND = "topic model"
WORDS = pa.array(["café", "किताब", ""])
PHI = np.arange(6, dtype=np.float32).reshape(3, 2)
STAGE = {"class": "sparktopic.TopicModel", "uid": "one", "paramMap": {}}


def save(path, k=2, overwrite=False, **arrays):
    arrays = {"words": WORDS, "phi": PHI, **arrays}
    storage.save(path, KIND, {"k": np.int64(k)}, arrays, spark_metadata=STAGE, overwrite=overwrite)


def saved_k(path):
    return storage.load(path, KIND)[0]["k"]


def names(folder):
    return sorted(entry.name for entry in folder.iterdir())


@pytest.fixture
def model(tmp_path):
    save(tmp_path / "model")
    return tmp_path / "model"


def test_arrays_come_back_with_their_types(tmp_path):
    path = tmp_path / "new folder" / "model"
    save(path.as_uri(), nothing=pa.array([], pa.large_string()))
    meta, arrays = storage.load(path, KIND)
    assert meta == {"k": 2}
    assert arrays.keys() == {"words", "phi", "nothing"}
    assert arrays["words"].equals(WORDS)
    assert arrays["nothing"].equals(pa.array([], pa.large_string()))
    np.testing.assert_array_equal(arrays["phi"], PHI, strict=True)


def test_local_paths_do_not_import_pyspark(model):
    script = (
        "import sys; from sparktopic import storage;"
        f"meta, arrays = storage.load(sys.argv[1], {KIND!r});"
        "storage.save(sys.argv[1], 'copy', meta, arrays, spark_metadata={}, overwrite=True);"
        "print('pyspark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, model]).strip() == b"False"


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("phi.npy", lambda data: data[:-4], "phi.npy has .* bytes"),
        ("words.parquet", None, "words.parquet is missing"),
        ("words.parquet", lambda data: bytes(len(data)), "cannot be decoded"),
        ("manifest.json", None, "not a saved topic model"),
        ("manifest.json", lambda data: data[:20], "not a saved topic model"),
        ("manifest.json", lambda data: data.replace(b'format": 1', b'format": 2'), "Upgrade"),
        ("manifest.json", lambda data: data.replace(b"topic model", b"index"), "a saved index"),
    ],
)
def test_a_folder_that_cannot_be_trusted_is_refused(model, name, change, message):
    if change:
        (model / name).write_bytes(change((model / name).read_bytes()))
    else:
        (model / name).unlink()
    with pytest.raises(InputError, match=message):
        storage.load(model, KIND)


def test_a_pickle_is_never_loaded(model):
    np.save(model / "phi.npy", np.array([{}]), allow_pickle=True)
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["files"]["phi.npy"] = (model / "phi.npy").stat().st_size
    (model / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="cannot be decoded"):
        storage.load(model, KIND)


def test_a_wrong_path_says_so(model):
    with pytest.raises(InputError, match="does not exist"):
        storage.load(model / "nothing", KIND)
    with pytest.raises(InputError, match="not a saved"):
        storage.load(model / "phi.npy", KIND)
    with pytest.raises(InputError, match="Cannot write"):
        storage.check_writable(model / "phi.npy" / "model", False)
    with pytest.raises(InputError, match="empty"):
        storage.check_writable("", True)


def test_checking_leaves_no_trace(tmp_path):
    storage.check_writable(tmp_path / "a" / "b", False)
    assert names(tmp_path) == []


def test_replacing_needs_overwrite(model):
    with pytest.raises(InputError, match="add --overwrite"):
        storage.check_writable(model, False)
    with pytest.raises(InputError, match="add --overwrite"):
        save(model, k=3)
    save(model, k=4, overwrite=True)
    assert saved_k(model) == 4
    assert names(model.parent) == ["model"]


@pytest.mark.parametrize(
    ("array", "message"),
    [(np.array([np.nan]), "NaN"), (np.array([-np.inf]), "NaN"), (np.array([{}]), "pickle")],
)
def test_a_failed_save_keeps_the_old_model(model, array, message):
    with pytest.raises(ValueError, match=message):
        save(model, k=3, overwrite=True, alpha=array)
    assert saved_k(model) == 2
    assert names(model.parent) == ["model"]


def test_a_failed_swap_puts_the_old_model_back(model, monkeypatch):
    rename = Path.rename

    def fail_on_the_new_one(source, target):
        if source.name == "new":
            raise OSError("disk unplugged")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail_on_the_new_one)
    with pytest.raises(InputError, match="disk unplugged"):
        save(model, k=3, overwrite=True)
    assert saved_k(model) == 2
    assert names(model.parent) == ["model"]


def test_overwrite_spares_what_is_not_ours(model):
    (model.parent / "manifest.json").write_text('{"name": "a web app"}')
    (model / "notes.txt").write_text("mine")
    for path in (model.parent, model / "notes.txt"):
        with pytest.raises(InputError, match="not a folder that sparktopic saved"):
            save(path, overwrite=True)
    with pytest.raises(InputError, match=r"would delete notes\.txt"):
        save(model, overwrite=True)
    assert (model / "notes.txt").read_text() == "mine"


def test_an_empty_folder_is_filled_where_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(".")
    assert saved_k(".") == 2
    assert names(Path()) == ["manifest.json", "meta.json", "metadata", "phi.npy", "words.parquet"]


def test_spark_reads_the_stage_metadata(spark, model):
    from pyspark.ml.util import DefaultParamsReader

    assert DefaultParamsReader.loadMetadata(str(model), spark.sparkContext) == STAGE


def test_a_uri_goes_through_hadoop(mount, tmp_path):
    uri = f"{mount}/my models/one"
    storage.check_writable(uri, False)
    save(uri)
    with pytest.raises(InputError, match="add --overwrite"):
        save(uri)
    save(uri, k=5, overwrite=True)
    meta, arrays = storage.load(uri, KIND)
    assert meta == {"k": 5}
    assert arrays["words"].equals(WORDS)
    assert saved_k(tmp_path / "my models" / "one") == 5
    assert names(tmp_path / "my models") == ["one"]


def test_a_bare_path_is_on_the_default_file_system(spark, mount, tmp_path):
    spark.conf.set("fs.defaultFS", mount)
    try:
        save("/data/model")
    finally:
        spark.conf.unset("fs.defaultFS")
    assert saved_k(tmp_path / "model") == 2


def test_an_unknown_scheme_is_explained(spark):
    with pytest.raises(InputError, match=r"Cannot reach.*nosuch"):
        storage.check_writable("nosuch:/model", False)
