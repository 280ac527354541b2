import pytest

from sparktopic import session


@pytest.fixture(scope="session")
def spark():
    started = session.start("local[2]", {"spark.sql.shuffle.partitions": "2"})
    yield started
    started.stop()
