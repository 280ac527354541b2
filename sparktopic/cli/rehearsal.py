"""A small fit on Spark, in the current folder, that `setup` runs as a program.

It loads the classes that real jobs load, and compiles the kernels of a default fit.
"""

from pathlib import Path

import pandas as pd

from sparktopic import HTM, read_corpus, session
from sparktopic.cli.demo import NEWS, shipped
from sparktopic.tables import write_table


def rehearse() -> None:
    stories = Path(shipped(NEWS).corpus).read_text(encoding="utf-8").splitlines()
    pd.DataFrame({"text": stories}).to_parquet("news.parquet")
    spark = session.start("local[2]")
    documents = read_corpus(spark, "news.parquet")
    model = HTM(localLimit=0, maxIter=2).fit(documents)
    write_table(model.transform(documents), "topics.parquet")
    jvm = spark.sparkContext._gateway.proc  # type: ignore[union-attr]
    spark.stop()
    jvm.communicate()  # It ends when its input closes, and writes the archive then.


if __name__ == "__main__":
    rehearse()
