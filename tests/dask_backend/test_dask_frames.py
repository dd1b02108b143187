"""Dask collections of our frames on a cluster of two processes, against plain pandas."""

import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dask.sizeof import sizeof
from distributed import protocol

import colonnade as cl
import colonnade.dask

pytestmark = pytest.mark.usefixtures("client")


def orders(rows=500):
    random = np.random.default_rng(0)

    def holed(values):
        return pd.Series(values).mask(random.random(rows) < 0.1)

    return pd.DataFrame(
        {
            "id": random.permutation(rows),
            "shop": random.integers(0, 40, rows),
            "item": holed(random.choice(["tea", "Jam", "ñame", "oat milk", ""], rows)),
            "price": holed(random.integers(1, 400, rows) / 4),
            "when": pd.to_datetime(random.integers(0, 10**9, rows), unit="s").as_unit("us"),
            "size": pd.Categorical(random.choice(["s", "m", "l"], rows), ["s", "m", "l"]),
        }
    )


ORDERS = orders()
SHOPS = pd.DataFrame({"shop": np.arange(20, 70, dtype="int32") % 45, "rent": np.arange(50.0)})


def spread(frame, npartitions=3):
    return dd.from_pandas(frame, npartitions).to_backend("colonnade")


def assert_same(collection, expected, any_order=False):
    result = collection.compute()
    if not isinstance(expected, pd.DataFrame | pd.Series):
        assert result == pytest.approx(expected)
        return
    assert isinstance(result, cl.DataFrame | cl.Series | type(expected))
    found, expected = (pd.DataFrame(getattr(x, "to_pandas", x.copy)()) for x in (result, expected))
    if any_order:
        found, expected = (
            x.sort_values(list(x.columns), ignore_index=True) for x in (found, expected)
        )
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False)


def each_call(*calls):
    return pytest.mark.parametrize("call", calls, ids=map(str, range(len(calls))))


def test_partitions_are_our_frames_in_two_other_processes(client):
    def describe(part):
        return pd.Series([f"{type(part).__module__} {part._table.context.device}"])

    assert len(client.nthreads()) == 2
    with dask.config.set({"dataframe.backend": "colonnade"}):
        made = dd.from_dict({"a": [1, 2, 3]}, npartitions=2)
    for frame in made, spread(ORDERS), dd.from_pandas(cl.from_pandas(ORDERS), 2):
        (found,) = set(frame.map_partitions(describe, meta=pd.Series([""])).compute())
        assert found.startswith(f"colonnade.dataframe {cl.get_context().device[:3]}")
    pd.testing.assert_frame_equal(spread(ORDERS).to_backend("pandas").compute(), ORDERS)


@each_call(
    lambda d: d[(d.price > 20) & d.item.notnull()][["id", "item"]],
    lambda d: d[d.shop.isin([1, 2, 3])].dropna(),
    lambda d: d.assign(tax=d.price * 0.25 + d.shop, year=d.when.dt.year, one=1),
    lambda d: d.query("price > 50 and shop < 9").rename(columns={"id": "n"}),
    lambda d: d.price.fillna(0).astype("int64").where(d.shop > 3, -1),
    lambda d: d.item.str.upper().str.replace("A", "ä").str.strip() + "!",
    lambda d: d[d.item.str.contains("a")].item.str.len(),
    lambda d: d.price.sum(),
    lambda d: d.price.mean(),
    lambda d: d.price.std(),
    lambda d: d.item.max(),
    lambda d: d.item.nunique(),
    lambda d: d.count(),
    lambda d: d[["shop", "price"]].min(),
    lambda d: d[["shop", "price"]].mean(),
    lambda d: (d.price > 99).any(),
    lambda d: d.nlargest(5, "id"),
    lambda d: d.shop.cumsum(),
    lambda d: d.groupby("shop", sort=True).price.sum(),
    lambda d: d.groupby("item", sort=True, dropna=True)[["id", "price"]].mean(),
    lambda d: d.groupby("item", sort=True, dropna=False).size(),
    lambda d: d.groupby(["size", "item"], sort=True, observed=True).price.max(),
    lambda d: d.groupby("shop", sort=True).price.var(),
    lambda d: d.groupby("shop", sort=True).agg({"price": ["mean", "count"], "when": "min"}),
    lambda d: d.groupby("shop", sort=True).agg(top=("price", "max"), first=("item", "first")),
    lambda d: d.groupby(d.shop % 3, sort=True).id.sum(),
    lambda d: d.groupby(d.shop % 3, sort=True).price.mean(),
    lambda d: d.groupby("shop", sort=True).price.agg(["size", "max", "mean"]),
    lambda d: d.groupby("shop", sort=True).agg({"price": "std", "id": "sum"}),
    lambda d: d.price.idxmax(),
    lambda d: d[d.index.to_series() > 400].when.idxmin(),
    lambda d: d[["shop", "price", "when"]].idxmax(),
    lambda d: d.assign(price=d.price.where(d.index.to_series() > 400)).idxmin(numeric_only=True),
    lambda d: d[["id", "shop"]].idxmin(axis=1),
    lambda d: d.groupby("shop", sort=True).id.idxmax(),
    lambda d: d.groupby(["size", "shop"], sort=True)[["id", "when"]].idxmin(),
    lambda d: d.id.groupby(d.shop % 7, sort=True).idxmin(),
    lambda d: d.groupby("shop", sort=True).agg(kinds=("item", "nunique"), top=("id", "max")),
    lambda d: d.groupby("shop", sort=True).id.agg(list).explode().astype("int64"),
    lambda d: d.groupby("shop", sort=True).agg({"id": list, "price": "sum"}).price,
    lambda d: d.groupby("size", sort=True).shop.unique().explode().astype("int64"),
)
def test_against_pandas(call):
    assert_same(call(spread(ORDERS)), call(ORDERS))


@pytest.mark.parametrize("aggfunc", ["sum", "mean", "count", "first", "last"])
@pytest.mark.parametrize("values", ["price", ["id", "price"]])
def test_pivot_table(aggfunc, values):
    found, expected = (
        d.pivot_table(index="shop", columns="size", values=values, aggfunc=aggfunc).compute()
        for d in (spread(ORDERS[:90]), dd.from_pandas(ORDERS[:90], 3))
    )
    pd.testing.assert_frame_equal(
        found.to_pandas(),
        expected,
        check_dtype=False,
        check_column_type=False,
        check_categorical=False,
    )


def test_nunique_approx():
    assert spread(ORDERS)[["shop", "item"]].nunique_approx().compute() == len(
        ORDERS.drop_duplicates(["shop", "item"])
    )
    many = spread(pd.Series(np.arange(600_000) % 250_000), 5)
    assert many.nunique_approx(split_every=2).compute() == pytest.approx(250_000, rel=0.02)


def test_rows_go_to_a_bag():
    assert spread(ORDERS).id.to_bag().compute() == ORDERS.id.tolist()


@each_call(
    lambda d: d.groupby("shop")[["id", "price"]].corr(),
    lambda d: d.groupby("size", observed=False).id.agg(list),
    lambda d: d.shuffle("shop", shuffle_method="disk").compute(),
)
def test_refusals(call):
    with pytest.raises(NotImplementedError):
        call(spread(ORDERS))


@each_call(
    lambda d: d.shuffle("shop"),
    lambda d: d.merge(d, on="id"),
    lambda d: dd.merge(d, d, on="id"),
    lambda d: d.set_index("id"),
    lambda d: d.sort_values("id"),
    lambda d: d.drop_duplicates("shop"),
    lambda d: d.shop.unique(),
    lambda d: d.shop.nunique(),
    lambda d: d.shop.value_counts(split_out=2),
    lambda d: d.groupby("shop").id.sum(split_out=2),
)
def test_only_our_collections_default_to_the_shuffle_by_tasks(call):
    def uses_p2p(frame):
        return any("P2P" in type(step).__name__ for step in call(frame).optimize(False).expr.walk())

    assert uses_p2p(dd.from_pandas(ORDERS, 3))
    assert not uses_p2p(spread(ORDERS))
    with dask.config.set({"dataframe.shuffle.method": "p2p"}):
        assert uses_p2p(spread(ORDERS))


@pytest.fixture(params=["tasks", "p2p"])
def shuffle(request):
    with dask.config.set({"dataframe.shuffle.method": request.param}):
        yield


@pytest.mark.usefixtures("shuffle")
@each_call(
    lambda d: d.drop_duplicates(["shop", "item"])[["shop", "item"]],
    lambda d: d.shop.value_counts().reset_index(),
    lambda d: d.groupby(["shop", "item"]).price.sum().reset_index(),
    lambda d: d.groupby("shop").item.nunique().reset_index(),
    lambda d: d.groupby("shop").price.median().reset_index(),
    lambda d: d.groupby("shop").item.value_counts().reset_index(),
    lambda d: d.groupby("shop").id.head(2),
    lambda d: d.groupby("shop").id.tail(2),
)
def test_shuffles_against_pandas(call):
    assert_same(call(spread(ORDERS)), call(ORDERS), any_order=True)


@pytest.mark.usefixtures("shuffle")
@pytest.mark.parametrize("how", ["inner", "left", "right", "outer", "leftsemi", "leftanti"])
@pytest.mark.parametrize(("npartitions", "broadcast"), [(1, None), (2, True), (4, False)])
def test_merge(how, npartitions, broadcast):
    if how in ("leftsemi", "leftanti"):
        expected = ORDERS[ORDERS.shop.isin(SHOPS.shop) == (how == "leftsemi")]
    else:
        expected = ORDERS.merge(SHOPS, how, "shop")
    merged = spread(ORDERS).merge(spread(SHOPS, npartitions), how, "shop", broadcast=broadcast)
    assert_same(merged, expected, any_order=True)


def test_an_anti_join_on_two_keys_of_other_names():
    right = ORDERS[::2][["shop", "item"]].rename(columns=str.upper)
    left_on, right_on = ["shop", "item"], ["SHOP", "ITEM"]
    marked = ORDERS.merge(right.drop_duplicates(), "left", None, left_on, right_on, indicator=True)
    found = spread(ORDERS, 1).merge(spread(right), "leftanti", left_on=left_on, right_on=right_on)
    assert_same(found.id, marked.id[marked._merge == "left_only"], any_order=True)


@pytest.mark.parametrize(
    "options",
    [
        {"by": "when"},
        {"by": "shop", "ascending": False},
        {"by": ["item", "price"], "ascending": [False, True], "na_position": "first"},
        {"by": ["size", "id"]},
    ],
)
def test_sort_values(options):
    found = spread(ORDERS).sort_values(**options)
    assert_same(found, ORDERS.sort_values(**options, kind="stable"))


@pytest.mark.parametrize("key", ["id", "when", "item"])
def test_set_index(key):
    known = ORDERS.dropna()
    assert_same(spread(known).set_index(key), known.set_index(key).sort_index(kind="stable"))


def test_quantiles_are_those_of_the_pandas_back_end():
    expected = dd.from_pandas(ORDERS, 3)[["price", "id"]].describe().compute()
    assert_same(spread(ORDERS)[["price", "id"]].describe(), expected)


def test_a_sort_evens_out_its_partitions():
    frame = spread(orders(4000), 4)
    found = frame[(frame.index < 1100) | (frame.id < 90)].assign(same=1).sort_values(["same", "id"])
    sizes = found.map_partitions(len).compute()
    assert sizes.max() < 2 * sizes.min()
    assert len(frame[frame.id < 0].sort_values("id").compute()) == 0


def test_a_shuffle_in_stages_sends_each_key_to_the_part_of_its_hash():
    shuffled = spread(ORDERS, 5).shuffle("item", npartitions=7, max_branch=2)
    parts = dask.compute(*shuffled.to_delayed())
    assert sum(map(len, parts)) == len(ORDERS)
    for number, part in enumerate(parts):
        keys = part[["item"]].reset_index(drop=True)._table
        assert all(
            h % 7 == number for h in cl._core.hash_rows(keys.context, keys).to_arrow().to_pylist()
        )


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 4), (4, 1), (9, 3), (10, 11)])
def test_a_shuffle_keeps_the_order_of_rows_and_makes_any_one_partition(inputs, outputs):
    shuffled = spread(ORDERS, inputs).shuffle("shop", npartitions=outputs, max_branch=3)
    parts = [part.to_pandas() for part in dask.compute(*shuffled.to_delayed(), scheduler="sync")]
    assert len(parts) == outputs
    assert all(part.index.is_monotonic_increasing for part in parts)
    pd.testing.assert_frame_equal(pd.concat(parts).sort_index(), ORDERS, check_index_type=False)
    assert_same(shuffled.partitions[-1], parts[-1])


def test_explode_nested_parquet(tmp_path):
    lines = [[{"n": j, "sku": f"s{j}"} for j in range(i % 4)] or None for i in range(40)]
    for part in range(2):
        rows = range(20 * part, 20 * part + 20)
        table = pa.table({"id": rows, "lines": [lines[i] for i in rows]})
        pq.write_table(table, tmp_path / f"{part}.parquet")
    with dask.config.set({"dataframe.backend": "colonnade"}):
        frame = dd.read_parquet(tmp_path)
    found = frame.explode("lines").shuffle("id").compute().to_arrow(preserve_index=False)
    expected = [{"id": i, "lines": line} for i in range(40) for line in lines[i] or [None]]
    assert found.sort_by("id").to_pylist() == expected


@pytest.mark.parametrize(
    "options", [{}, {"write_index": False}, {"write_index": False, "partition_on": "size"}]
)
def test_parquet_both_ways(tmp_path, options):
    spread(ORDERS).to_parquet(tmp_path, **options)
    expected = dd.read_parquet(tmp_path).compute()
    plain = {"size": "str", "item": "str"}
    pd.testing.assert_frame_equal(
        expected.astype(plain).sort_values("id", ignore_index=True),
        ORDERS.astype(plain).sort_values("id", ignore_index=True),
    )
    with dask.config.set({"dataframe.backend": "colonnade"}):
        frame = dd.read_parquet(tmp_path)
    assert isinstance(frame._meta, cl.DataFrame)
    assert_same(frame.astype(plain), expected.astype(plain))
    assert_same(frame[frame.shop < 5][["id"]], ORDERS[ORDERS.shop < 5][["id"]], any_order=True)


@pytest.mark.parametrize("options", [{}, {"split_row_groups": True}, {"categories": ["item"]}])
def test_parquet_text_that_is_stored_as_codes_in_some_files(tmp_path, options):
    few = ORDERS[["item"]].assign(other=ORDERS.item, nothing=ORDERS.item.where(ORDERS.id < 0))
    few.index = ORDERS.item.fillna("-").rename("label")
    parts = [few, few.assign(item=ORDERS.when.astype(str).array), few[::-1], few[:0]]
    for number, part in enumerate(parts):
        part.to_parquet(tmp_path / f"{number}.parquet", row_group_size=300)
    with dask.config.set({"dataframe.backend": "colonnade"}):
        frame = dd.read_parquet(tmp_path, **options)
    assert_same(frame.astype({"item": "str"}), pd.concat(parts))
    assert_same(frame.other, pd.concat(parts).other)


def test_read_csv(tmp_path):
    ORDERS.to_csv(tmp_path / "orders.csv", index=False)
    expected = pd.read_csv(tmp_path / "orders.csv", parse_dates=["when"])
    with dask.config.set({"dataframe.backend": "colonnade"}):
        frame = dd.read_csv(tmp_path / "*.csv", blocksize=5000, parse_dates=["when"])
    assert isinstance(frame._meta, cl.DataFrame)
    assert frame.npartitions > 2
    assert_same(frame, expected, any_order=True)
    assert_same(frame.price.sum(), expected.price.sum())


def test_frames_travel_as_arrow_buffers_and_report_their_size():
    frame = cl.from_pandas(orders(80_000))
    small, large = (protocol.serialize(part)[1] for part in (frame.head(9000), frame))
    assert pa.ipc.open_stream(max(small, key=len)).read_all().num_rows == 9000
    assert frame.id.to_numpy().tobytes() in map(bytes, large)
    for part in frame, frame.head(9000), frame.tail(40_000), frame.set_index("item").when:
        header, buffers = protocol.serialize(part)
        assert sum(memoryview(each).nbytes for each in buffers) == pytest.approx(
            sizeof(part), rel=0.1
        )
        assert protocol.deserialize(header, buffers).equals(part)
    assert sizeof(frame.head(100)) < sizeof(frame) / 100
    assert dask.tokenize.tokenize(frame.id) != dask.tokenize.tokenize(frame.id + 1)
    assert b"colonnade.dask" in pickle.dumps(frame.index)


def test_a_partition_is_grouped_once_for_all_its_aggregates():
    def launches(collection):
        before = cl.get_context().counters().launches
        assert len(dask.get(collection.dask, collection.__dask_keys__())) == 1
        return cl.get_context().counters().launches - before

    grouped = spread(ORDERS, 6).persist(scheduler="sync").groupby("item")
    few, many = (grouped.price.agg(names) for names in (["sum"], ["sum", "min", "max", "count"]))
    assert launches(many.optimize()) < 2 * launches(few.optimize())


@pytest.mark.parametrize("npartitions", [1, 2, 7])
def test_repartition(npartitions):
    assert_same(spread(ORDERS).repartition(npartitions=npartitions), ORDERS)
