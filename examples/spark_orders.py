"""Spark hands batches of nested orders to Colonnade, which explodes and aggregates each one.

Spark then merges the partial totals. The answer is checked against Spark's own. Needs pyspark and
Java 17 or later.
"""

import os
import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

import colonnade as cl

TOTALS = "region string, product long, items long, units long, top_price double"


def start_spark() -> SparkSession:
    """Two local workers on this Python, listening on loopback alone."""
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    return (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )


def make_orders(spark: SparkSession, count: int) -> DataFrame:
    """Each order has a region and up to 4 items. Some lists and some quantities are null."""
    return spark.range(count, numPartitions=2).selectExpr(
        "element_at(array('north', 'south', 'east', 'west'), int(id % 4) + 1) AS region",
        """if(id % 97 = 0, null, transform(
             slice(array(1, 2, 3, 4), 1, int(id % 5)),
             i -> named_struct(
               'product', pmod(xxhash64(id, i), 50),
               'quantity', nullif(pmod(hash(i, id), 10), 0),
               'price', pmod(hash(id, i), 10000) / 100))) AS items""",
    )


def total_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Runs in Spark's workers, on a GPU if they have one."""
    for batch in batches:
        lines = cl.from_arrow(batch).explode("items", ignore_index=True)
        items = lines["items"].struct.explode().assign(region=lines["region"])
        # An order without items explodes to a null product, which groupby leaves out.
        totals = items.groupby(["region", "product"], as_index=False, sort=False).agg(
            items=("price", "size"), units=("quantity", "sum"), top_price=("price", "max")
        )
        yield from totals.to_arrow(preserve_index=False).to_batches()


def with_colonnade(orders: DataFrame) -> DataFrame:
    partial = orders.mapInArrow(total_batches, TOTALS)
    return partial.groupBy("region", "product").agg(
        sql.sum("items").alias("items"),
        sql.sum("units").alias("units"),
        sql.max("top_price").alias("top_price"),
    )


def with_spark(orders: DataFrame) -> DataFrame:
    items = orders.select("region", sql.inline("items"))
    return items.groupBy("region", "product").agg(
        sql.count("*").alias("items"),
        sql.coalesce(sql.sum("quantity"), sql.lit(0)).alias("units"),
        sql.max("price").alias("top_price"),
    )


def main() -> None:
    with start_spark() as spark:
        orders = make_orders(spark, 100_000)
        ours, theirs = (sorted(job(orders).collect()) for job in (with_colonnade, with_spark))
    if ours != theirs:
        sys.exit("Colonnade's answer differs from Spark's")
    print(*ours[:3], sep="\n")
    print(f"{sum(row['items'] for row in ours):,} items in {len(ours)} groups, as Spark finds.")


if __name__ == "__main__":
    main()
