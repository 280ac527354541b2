import os
import sys
import uuid

import pytest

from sparktopic import session


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("warehouse").as_uri()
    settings = {"spark.sql.shuffle.partitions": "2", "spark.sql.warehouse.dir": warehouse}
    # A Connect server in this JVM would otherwise take the first python3 on PATH.
    os.environ["PYSPARK_PYTHON"] = sys.executable
    started = session.start("local[2]", settings)
    yield started
    started.stop()


@pytest.fixture
def mount(spark, tmp_path):
    """A URI that only Hadoop understands, behind which is `tmp_path`."""
    name = f"m{uuid.uuid4().hex}"
    link = f"fs.viewfs.mounttable.{name}.link./data"
    spark.conf.set(link, tmp_path.as_uri())
    # Spark 3.5 saves a Pipeline through an RDD, which does not see the session's settings.
    spark.sparkContext._jsc.hadoopConfiguration().set(link, tmp_path.as_uri())
    yield f"viewfs://{name}/data"
    spark.conf.unset(link)


@pytest.fixture
def small_results(spark):
    """The driver accepts 16 MB of results from each stage."""
    conf, name = spark.sparkContext._jsc.sc().conf(), "spark.driver.maxResultSize"
    before = conf.get(name, "1g")
    conf.set(name, "16m")
    yield
    conf.set(name, before)
