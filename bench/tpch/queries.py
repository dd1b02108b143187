"""The 22 TPC-H queries, with the specification's validation parameters, as pandas would have them.

Each takes the tables, and runs unchanged on pandas' frames.
"""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

Frame = Any


class Tables(NamedTuple):
    customer: Frame
    lineitem: Frame
    nation: Frame
    orders: Frame
    part: Frame
    partsupp: Frame
    region: Frame
    supplier: Frame


PRICE = ["l_extendedprice", "l_discount"]


def revenue(lines: Frame) -> Frame:
    return lines.l_extendedprice * (1 - lines.l_discount)


def during(dates: Frame, start: date, end: date) -> Frame:
    return dates.between(start, end, inclusive="left")


def nations_of(t: Tables, region: str) -> Frame:
    keys = t.region.loc[t.region.r_name == region, "r_regionkey"]
    return t.nation.loc[t.nation.n_regionkey.isin(keys), ["n_nationkey", "n_name"]]


def suppliers_of(t: Tables, nation: str) -> Frame:
    keys = t.nation.loc[t.nation.n_name == nation, "n_nationkey"]
    return t.supplier[t.supplier.s_nationkey.isin(keys)]


def total(rows: Frame, name: str, value: float) -> Frame:
    """One number as a frame of the same library as `rows`."""
    return type(rows)({name: [value]})


def q1(t: Tables) -> Frame:
    keys = ["l_returnflag", "l_linestatus"]
    lines = t.lineitem.loc[
        t.lineitem.l_shipdate <= date(1998, 9, 2), [*keys, "l_quantity", *PRICE, "l_tax"]
    ]
    lines["disc_price"] = revenue(lines)
    lines["charge"] = lines.disc_price * (1 + lines.l_tax)
    return lines.groupby(keys, as_index=False).agg(
        sum_qty=("l_quantity", "sum"),
        sum_base_price=("l_extendedprice", "sum"),
        sum_disc_price=("disc_price", "sum"),
        sum_charge=("charge", "sum"),
        avg_qty=("l_quantity", "mean"),
        avg_price=("l_extendedprice", "mean"),
        avg_disc=("l_discount", "mean"),
        count_order=("l_quantity", "size"),
    )


def q2(t: Tables) -> Frame:
    parts = t.part.loc[
        (t.part.p_size == 15) & t.part.p_type.str.endswith("BRASS"), ["p_partkey", "p_mfgr"]
    ]
    suppliers = t.supplier.merge(
        nations_of(t, "EUROPE"), left_on="s_nationkey", right_on="n_nationkey"
    )
    offers = (
        t.partsupp[["ps_partkey", "ps_suppkey", "ps_supplycost"]]
        .merge(parts, left_on="ps_partkey", right_on="p_partkey")
        .merge(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
    )
    lowest = offers.groupby("p_partkey")["ps_supplycost"].transform("min")
    shown = [
        "s_acctbal",
        "s_name",
        "n_name",
        "p_partkey",
        "p_mfgr",
        "s_address",
        "s_phone",
        "s_comment",
    ]
    order = ["s_acctbal", "n_name", "s_name", "p_partkey"]
    best = offers.loc[offers.ps_supplycost == lowest, shown]
    return best.sort_values(order, ascending=[False, True, True, True]).head(100)


def q3(t: Tables) -> Frame:
    day = date(1995, 3, 15)
    customers = t.customer.loc[t.customer.c_mktsegment == "BUILDING", "c_custkey"]
    orders = t.orders.loc[
        (t.orders.o_orderdate < day) & t.orders.o_custkey.isin(customers),
        ["o_orderkey", "o_orderdate", "o_shippriority"],
    ]
    lines = t.lineitem.loc[t.lineitem.l_shipdate > day, ["l_orderkey", *PRICE]].merge(
        orders, left_on="l_orderkey", right_on="o_orderkey"
    )
    lines["revenue"] = revenue(lines)
    sums = lines.groupby(["l_orderkey", "o_orderdate", "o_shippriority"], as_index=False)[
        "revenue"
    ].sum()
    top = sums.sort_values(["revenue", "o_orderdate"], ascending=[False, True]).head(10)
    return top[["l_orderkey", "revenue", "o_orderdate", "o_shippriority"]]


def q4(t: Tables) -> Frame:
    late = t.lineitem.loc[t.lineitem.l_commitdate < t.lineitem.l_receiptdate, "l_orderkey"]
    orders = t.orders.loc[
        during(t.orders.o_orderdate, date(1993, 7, 1), date(1993, 10, 1)),
        ["o_orderkey", "o_orderpriority"],
    ]
    by_priority = orders[orders.o_orderkey.isin(late)].groupby("o_orderpriority", as_index=False)
    return by_priority.agg(order_count=("o_orderkey", "size"))


def q5(t: Tables) -> Frame:
    customers = t.customer[["c_custkey", "c_nationkey"]].merge(
        nations_of(t, "ASIA"), left_on="c_nationkey", right_on="n_nationkey"
    )
    orders = t.orders.loc[
        during(t.orders.o_orderdate, date(1994, 1, 1), date(1995, 1, 1)),
        ["o_orderkey", "o_custkey"],
    ].merge(customers, left_on="o_custkey", right_on="c_custkey")
    lines = (
        t.lineitem[["l_orderkey", "l_suppkey", *PRICE]]
        .merge(orders, left_on="l_orderkey", right_on="o_orderkey")
        .merge(
            t.supplier[["s_suppkey", "s_nationkey"]],
            left_on=["l_suppkey", "c_nationkey"],
            right_on=["s_suppkey", "s_nationkey"],
        )
    )
    lines["revenue"] = revenue(lines)
    return (
        lines.groupby("n_name", as_index=False)["revenue"]
        .sum()
        .sort_values("revenue", ascending=False)
    )


def q6(t: Tables) -> Frame:
    lines = t.lineitem.loc[
        during(t.lineitem.l_shipdate, date(1994, 1, 1), date(1995, 1, 1))
        & t.lineitem.l_discount.between(0.05, 0.07)
        & (t.lineitem.l_quantity < 24),
        PRICE,
    ]
    return total(lines, "revenue", (lines.l_extendedprice * lines.l_discount).sum())


def q7(t: Tables) -> Frame:
    nations = t.nation.loc[t.nation.n_name.isin(["FRANCE", "GERMANY"]), ["n_nationkey", "n_name"]]
    suppliers = t.supplier[["s_suppkey", "s_nationkey"]].merge(
        nations.rename(columns={"n_name": "supp_nation"}),
        left_on="s_nationkey",
        right_on="n_nationkey",
    )
    customers = t.customer[["c_custkey", "c_nationkey"]].merge(
        nations.rename(columns={"n_name": "cust_nation"}),
        left_on="c_nationkey",
        right_on="n_nationkey",
    )
    orders = t.orders[["o_orderkey", "o_custkey"]].merge(
        customers[["c_custkey", "cust_nation"]], left_on="o_custkey", right_on="c_custkey"
    )
    lines = (
        t.lineitem.loc[
            t.lineitem.l_shipdate.between(date(1995, 1, 1), date(1996, 12, 31)),
            ["l_orderkey", "l_suppkey", "l_shipdate", *PRICE],
        ]
        .merge(suppliers[["s_suppkey", "supp_nation"]], left_on="l_suppkey", right_on="s_suppkey")
        .merge(orders[["o_orderkey", "cust_nation"]], left_on="l_orderkey", right_on="o_orderkey")
    )
    lines = lines[lines.supp_nation != lines.cust_nation]
    lines = lines.assign(l_year=lines.l_shipdate.dt.year, revenue=revenue(lines))
    return lines.groupby(["supp_nation", "cust_nation", "l_year"], as_index=False)["revenue"].sum()


def q8(t: Tables) -> Frame:
    parts = t.part.loc[t.part.p_type == "ECONOMY ANODIZED STEEL", "p_partkey"]
    customers = t.customer.loc[
        t.customer.c_nationkey.isin(nations_of(t, "AMERICA").n_nationkey), "c_custkey"
    ]
    orders = t.orders.loc[
        t.orders.o_orderdate.between(date(1995, 1, 1), date(1996, 12, 31))
        & t.orders.o_custkey.isin(customers),
        ["o_orderkey", "o_orderdate"],
    ]
    lines = t.lineitem.loc[
        t.lineitem.l_partkey.isin(parts), ["l_orderkey", "l_suppkey", *PRICE]
    ].merge(orders, left_on="l_orderkey", right_on="o_orderkey")
    lines = lines.assign(o_year=lines.o_orderdate.dt.year, volume=revenue(lines))
    lines["brazil"] = lines.volume.where(
        lines.l_suppkey.isin(suppliers_of(t, "BRAZIL").s_suppkey), 0
    )
    sums = lines.groupby("o_year", as_index=False)[["brazil", "volume"]].sum()
    return sums.assign(mkt_share=sums.brazil / sums.volume)[["o_year", "mkt_share"]]


def q9(t: Tables) -> Frame:
    parts = t.part.loc[t.part.p_name.str.contains("green"), "p_partkey"]
    offers = (
        t.partsupp.loc[
            t.partsupp.ps_partkey.isin(parts), ["ps_partkey", "ps_suppkey", "ps_supplycost"]
        ]
        .merge(t.supplier[["s_suppkey", "s_nationkey"]], left_on="ps_suppkey", right_on="s_suppkey")
        .merge(t.nation[["n_nationkey", "n_name"]], left_on="s_nationkey", right_on="n_nationkey")
    )
    lines = (
        t.lineitem.loc[
            t.lineitem.l_partkey.isin(parts),
            ["l_orderkey", "l_partkey", "l_suppkey", "l_quantity", *PRICE],
        ]
        .merge(offers, left_on=["l_partkey", "l_suppkey"], right_on=["ps_partkey", "ps_suppkey"])
        .merge(t.orders[["o_orderkey", "o_orderdate"]], left_on="l_orderkey", right_on="o_orderkey")
    )
    lines["o_year"] = lines.o_orderdate.dt.year
    lines["sum_profit"] = revenue(lines) - lines.ps_supplycost * lines.l_quantity
    sums = lines.groupby(["n_name", "o_year"], as_index=False)["sum_profit"].sum()
    return sums.sort_values(["n_name", "o_year"], ascending=[True, False]).rename(
        columns={"n_name": "nation"}
    )


def q10(t: Tables) -> Frame:
    orders = t.orders.loc[
        during(t.orders.o_orderdate, date(1993, 10, 1), date(1994, 1, 1)),
        ["o_orderkey", "o_custkey"],
    ]
    lines = t.lineitem.loc[t.lineitem.l_returnflag == "R", ["l_orderkey", *PRICE]].merge(
        orders, left_on="l_orderkey", right_on="o_orderkey"
    )
    lines["revenue"] = revenue(lines)
    top = (
        lines.groupby("o_custkey", as_index=False)["revenue"]
        .sum()
        .nlargest(20, "revenue")
        .merge(t.customer, left_on="o_custkey", right_on="c_custkey")
        .merge(t.nation, left_on="c_nationkey", right_on="n_nationkey")
    )
    return top[
        [
            "c_custkey",
            "c_name",
            "revenue",
            "c_acctbal",
            "n_name",
            "c_address",
            "c_phone",
            "c_comment",
        ]
    ]


def q11(t: Tables) -> Frame:
    """The fraction is 0.0001 over the scale factor, and each unit of that has 10,000 suppliers."""
    stock = t.partsupp.loc[
        t.partsupp.ps_suppkey.isin(suppliers_of(t, "GERMANY").s_suppkey),
        ["ps_partkey", "ps_supplycost", "ps_availqty"],
    ]
    stock["value"] = stock.ps_supplycost * stock.ps_availqty
    sums = stock.groupby("ps_partkey", as_index=False)["value"].sum()
    large = sums[sums["value"] > stock["value"].sum() / len(t.supplier)]
    return large.sort_values("value", ascending=False)


def q12(t: Tables) -> Frame:
    lines = t.lineitem.loc[
        during(t.lineitem.l_receiptdate, date(1994, 1, 1), date(1995, 1, 1))
        & (t.lineitem.l_commitdate < t.lineitem.l_receiptdate)
        & (t.lineitem.l_shipdate < t.lineitem.l_commitdate),
        ["l_orderkey", "l_shipmode"],
    ]
    lines = lines[lines.l_shipmode.isin(["MAIL", "SHIP"])].merge(
        t.orders[["o_orderkey", "o_orderpriority"]], left_on="l_orderkey", right_on="o_orderkey"
    )
    high = lines.o_orderpriority.isin(["1-URGENT", "2-HIGH"])
    lines = lines.assign(high_line_count=high, low_line_count=~high)
    return lines.groupby("l_shipmode", as_index=False)[["high_line_count", "low_line_count"]].sum()


def q13(t: Tables) -> Frame:
    orders = t.orders.loc[
        ~t.orders.o_comment.str.contains("special.*requests"), ["o_orderkey", "o_custkey"]
    ]
    counts = orders.groupby("o_custkey", as_index=False).agg(c_count=("o_orderkey", "count"))
    customers = t.customer[["c_custkey"]].merge(
        counts, "left", left_on="c_custkey", right_on="o_custkey"
    )
    customers["c_count"] = customers.c_count.fillna(0)
    spread = customers.groupby("c_count", as_index=False).agg(custdist=("c_custkey", "size"))
    return spread.sort_values(["custdist", "c_count"], ascending=False)


def q14(t: Tables) -> Frame:
    lines = t.lineitem.loc[
        during(t.lineitem.l_shipdate, date(1995, 9, 1), date(1995, 10, 1)), ["l_partkey", *PRICE]
    ].merge(t.part[["p_partkey", "p_type"]], left_on="l_partkey", right_on="p_partkey")
    volume = revenue(lines)
    promoted = volume[lines.p_type.str.startswith("PROMO")]
    return total(lines, "promo_revenue", 100 * promoted.sum() / volume.sum())


def q15(t: Tables) -> Frame:
    lines = t.lineitem.loc[
        during(t.lineitem.l_shipdate, date(1996, 1, 1), date(1996, 4, 1)), ["l_suppkey", *PRICE]
    ]
    lines["total_revenue"] = revenue(lines)
    sums = lines.groupby("l_suppkey", as_index=False)["total_revenue"].sum()
    best = sums[sums.total_revenue == sums.total_revenue.max()].merge(
        t.supplier, left_on="l_suppkey", right_on="s_suppkey"
    )
    return best[["s_suppkey", "s_name", "s_address", "s_phone", "total_revenue"]]


def q16(t: Tables) -> Frame:
    keys = ["p_brand", "p_type", "p_size"]
    blamed = t.supplier.loc[t.supplier.s_comment.str.contains("Customer.*Complaints"), "s_suppkey"]
    parts = t.part.loc[
        (t.part.p_brand != "Brand#45")
        & ~t.part.p_type.str.startswith("MEDIUM POLISHED")
        & t.part.p_size.isin([49, 14, 23, 45, 19, 3, 36, 9]),
        ["p_partkey", *keys],
    ]
    offers = t.partsupp.loc[
        ~t.partsupp.ps_suppkey.isin(blamed), ["ps_partkey", "ps_suppkey"]
    ].merge(parts, left_on="ps_partkey", right_on="p_partkey")
    counts = offers.groupby(keys, as_index=False).agg(supplier_cnt=("ps_suppkey", "nunique"))
    return counts.sort_values(["supplier_cnt", *keys], ascending=[False, True, True, True])


def q17(t: Tables) -> Frame:
    parts = t.part.loc[
        (t.part.p_brand == "Brand#23") & (t.part.p_container == "MED BOX"), "p_partkey"
    ]
    lines = t.lineitem.loc[
        t.lineitem.l_partkey.isin(parts), ["l_partkey", "l_quantity", "l_extendedprice"]
    ]
    usual = lines.groupby("l_partkey")["l_quantity"].transform("mean")
    return total(
        lines, "avg_yearly", lines.l_extendedprice[lines.l_quantity < 0.2 * usual].sum() / 7
    )


def q18(t: Tables) -> Frame:
    sums = t.lineitem.groupby("l_orderkey", as_index=False).agg(sum_qty=("l_quantity", "sum"))
    large = (
        t.orders[["o_orderkey", "o_custkey", "o_orderdate", "o_totalprice"]]
        .merge(sums[sums.sum_qty > 300], left_on="o_orderkey", right_on="l_orderkey")
        .merge(t.customer[["c_custkey", "c_name"]], left_on="o_custkey", right_on="c_custkey")
    )
    top = large.sort_values(["o_totalprice", "o_orderdate"], ascending=[False, True]).head(100)
    return top[["c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "sum_qty"]]


def q19(t: Tables) -> Frame:
    def kind(brand: str, containers: str, largest: int, least_quantity: int) -> Frame:
        chosen = (
            (t.part.p_brand == brand)
            & t.part.p_container.isin(containers.split(","))
            & t.part.p_size.between(1, largest)
        )
        return chosen * least_quantity

    least = (
        kind("Brand#12", "SM CASE,SM BOX,SM PACK,SM PKG", 5, 1)
        + kind("Brand#23", "MED BAG,MED BOX,MED PKG,MED PACK", 10, 10)
        + kind("Brand#34", "LG CASE,LG BOX,LG PACK,LG PKG", 15, 20)
    )
    parts = t.part[["p_partkey"]].assign(least=least)[least > 0]
    lines = t.lineitem[["l_partkey", "l_quantity", "l_shipmode", "l_shipinstruct", *PRICE]].merge(
        parts, left_on="l_partkey", right_on="p_partkey"
    )
    lines = lines[
        lines.l_quantity.between(lines.least, lines.least + 10)
        & lines.l_shipmode.isin(["AIR", "AIR REG"])
        & (lines.l_shipinstruct == "DELIVER IN PERSON")
    ]
    return total(lines, "revenue", revenue(lines).sum())


def q20(t: Tables) -> Frame:
    keys = ["l_partkey", "l_suppkey"]
    parts = t.part.loc[t.part.p_name.str.startswith("forest"), "p_partkey"]
    lines = t.lineitem.loc[
        during(t.lineitem.l_shipdate, date(1994, 1, 1), date(1995, 1, 1))
        & t.lineitem.l_partkey.isin(parts),
        [*keys, "l_quantity"],
    ]
    stock = t.partsupp[["ps_partkey", "ps_suppkey", "ps_availqty"]].merge(
        lines.groupby(keys, as_index=False).sum(),
        left_on=["ps_partkey", "ps_suppkey"],
        right_on=keys,
    )
    overstocked = stock.ps_suppkey[stock.ps_availqty > 0.5 * stock.l_quantity]
    suppliers = suppliers_of(t, "CANADA")
    return suppliers.loc[
        suppliers.s_suppkey.isin(overstocked), ["s_name", "s_address"]
    ].sort_values("s_name")


def q21(t: Tables) -> Frame:
    keys = ["l_orderkey", "l_suppkey"]
    suppliers = suppliers_of(t, "SAUDI ARABIA")[["s_suppkey", "s_name"]]
    late = t.lineitem.l_receiptdate > t.lineitem.l_commitdate
    finished = t.orders.loc[t.orders.o_orderstatus == "F", "o_orderkey"]
    waits = t.lineitem.loc[late & t.lineitem.l_suppkey.isin(suppliers.s_suppkey), keys]
    waits = waits[waits.l_orderkey.isin(finished)]
    related = t.lineitem.l_orderkey.isin(waits.l_orderkey)

    def supplier_counts(lines: Frame) -> Frame:
        return lines.groupby("l_orderkey", as_index=False).agg(count=("l_suppkey", "nunique"))

    everyone = supplier_counts(t.lineitem.loc[related, keys])
    tardy = supplier_counts(t.lineitem.loc[related & late, keys])
    waits = waits[
        waits.l_orderkey.isin(everyone.l_orderkey[everyone["count"] > 1])
        & waits.l_orderkey.isin(tardy.l_orderkey[tardy["count"] == 1])
    ]
    named = waits.merge(suppliers, left_on="l_suppkey", right_on="s_suppkey")
    counts = named.groupby("s_name", as_index=False).agg(numwait=("l_orderkey", "size"))
    return counts.sort_values(["numwait", "s_name"], ascending=[False, True]).head(100)


def q22(t: Tables) -> Frame:
    customers = t.customer[["c_custkey", "c_acctbal"]].assign(cntrycode=t.customer.c_phone.str[:2])
    customers = customers[customers.cntrycode.isin(["13", "31", "23", "29", "30", "18", "17"])]
    usual = customers.c_acctbal[customers.c_acctbal > 0].mean()
    idle = customers[(customers.c_acctbal > usual) & ~customers.c_custkey.isin(t.orders.o_custkey)]
    return idle.groupby("cntrycode", as_index=False).agg(
        numcust=("c_acctbal", "size"), totacctbal=("c_acctbal", "sum")
    )


QUERIES: dict[int, Callable[[Tables], Frame]] = {n: globals()[f"q{n}"] for n in range(1, 23)}
