"""For spark-submit: start a session and, given `job`, pass a row through Python on each core."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
if sys.argv[1] == "job":
    cores = spark.sparkContext.defaultParallelism
    spark.range(cores, numPartitions=cores).mapInArrow(lambda rows: rows, "id long").collect()
