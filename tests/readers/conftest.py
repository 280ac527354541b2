import pytest

from sparktopic.readers.detection import detect_format
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore
from sparktopic.readers.pieces import read_records
from sparktopic.readers.schema import RECORD_ID


@pytest.fixture
def write(tmp_path):
    """Write text or bytes below the test's folder, and give the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def records():
    """What the executors would make of a source, by default id, with no Spark."""

    def records(source, format=None, encoding="utf-8"):
        store = LocalStore(None, str(source))
        chosen = FORMATS[format or detect_format(store, encoding)]
        return {
            each.pop(RECORD_ID): each for each in read_records(store.pieces(), chosen, encoding)
        }

    return records


@pytest.fixture
def parse(write, records):
    """The records of one file with this name and content."""
    return lambda name, content, **options: list(records(write(name, content), **options).values())
