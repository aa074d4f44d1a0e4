"""Reads an export with Spark, and prints the rows of each table and the deliberations by verdict.

usage: python examples/spark/counts.py EXPORT      It needs `pip install pyspark` and Java, but not Unswayed.
"""

import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
)
for folder in sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir()):
    table = spark.read.parquet(str(folder))
    table.createOrReplaceTempView(folder.name)
    print(folder.name, table.count())
spark.sql("SELECT verdict, count(*) AS n FROM deliberations GROUP BY verdict ORDER BY verdict").show()
