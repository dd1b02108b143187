"""The tables of the H2O db-benchmark, made on Colonnade's device with its own operations.

They follow the benchmark's generators in shape and distribution: no missing values, and rows in
random order. Random numbers are hashes of the row number, so every device makes the same tables.
"""

import itertools

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import code_kind
from colonnade._core import Column, Expression, Table
from colonnade._labels import Labels, numbered

FEW = 100  # The benchmark's K: the groups of a small key, and the rows in a large key's group.
Tables = dict[str, Table]


class Maker:
    def __init__(self) -> None:
        self.context = cl.get_context()
        self.seeds = itertools.count(1)

    def table(self, **columns: Column) -> Table:
        return core.table_create(self.context, columns.values(), list(columns))

    def computed(self, beside: Column, expression: Expression, kind: str) -> Column:
        cast = Expression("cast", expression, type=kind)
        return core.evaluate_column(self.context, self.table(rows=beside), cast)

    def numbers(self, rows: int, start: int = 0) -> Column:
        return core.sequence(self.context, start, 1, rows)

    def hashes(self, rows: int) -> Column:
        return core.hash_rows(self.context, self.table(i=self.numbers(rows)), seed=next(self.seeds))

    def below(self, limit: int, rows: int, start: int = 0) -> Column:
        """Uniform, from `start` to `start + limit - 1`."""
        hashes = self.hashes(rows)
        drawn = Expression("modulo", hashes, core.Scalar(limit, hashes.type))
        return self.computed(hashes, Expression("add", drawn, start), "int32")

    def amounts(self, rows: int) -> Column:
        """From 0 to 100, with six places."""
        millionths = self.below(100_000_000, rows)
        return self.computed(millionths, Expression("divide", millionths, 1e6), "float64")

    def shuffled(self, column: Column) -> Column:
        order = core.sorted_order(self.context, self.table(key=self.hashes(len(column))))
        return self.taken(column, order)

    def taken(self, column: Column, rows: Column) -> Column:
        return core.gather(self.context, self.table(values=column), rows).column(0)

    def names(self, numbers: Column, digits: int = 0) -> Column:
        text = core.text_zfill(self.context, core.cast(self.context, numbers, "string"), digits)
        prefix = core.column_from_scalar(self.context, "id", 1)
        return core.text_concatenate(self.context, [prefix, text])

    def factor(self, codes: Column, levels: int, digits: int = 0) -> Column:
        """Its codes are as narrow as pandas makes them."""
        codes = core.cast(self.context, codes, code_kind(levels))
        return core.dictionary_create(
            self.context, codes, self.names(self.numbers(levels, 1), digits)
        )


def groupby_tables(rows: int) -> Tables:
    make, many = Maker(), max(1, rows // FEW)
    x = make.table(
        id1=make.factor(make.below(FEW, rows), FEW, 3),
        id2=make.factor(make.below(FEW, rows), FEW, 3),
        id3=make.factor(make.below(many, rows), many, 10),
        id4=make.below(FEW, rows, 1),
        id5=make.below(FEW, rows, 1),
        id6=make.below(many, rows, 1),
        v1=make.below(5, rows, 1),
        v2=make.below(15, rows, 1),
        v3=make.amounts(rows),
    )
    return {"x": x}


class JoinKey:
    """Each side has `count` distinct values, of which nine tenths are on the other side too."""

    def __init__(self, make: Maker, count: int) -> None:
        self.make, self.count, self.levels = make, count, count + count // 10
        self.pool = make.shuffled(core.cast(make.context, make.numbers(self.levels, 1), "int32"))

    def drawn(self, rows: int, right: bool) -> Column:
        """Every value of the side occurs, about equally often."""
        places = self.make.numbers(rows)
        cycle = Expression("modulo", places, self.count)
        in_pool = Expression("add", cycle, (self.levels - self.count) * right)
        return self.make.shuffled(
            self.make.taken(self.pool, self.make.computed(places, in_pool, "int32"))
        )

    def as_factor(self, values: Column) -> Column:
        codes = self.make.computed(values, Expression("subtract", values, 1), "int32")
        return self.make.factor(codes, self.levels)


def join_tables(rows: int) -> Tables:
    """The text form of the unique key is a string, and those of the other two are categorical."""
    make = Maker()
    keys = [JoinKey(make, max(10, rows // share)) for share in (10**6, 10**3, 1)]

    def side(key_count: int, length: int, amount: str) -> Table:
        ids = [key.drawn(length, amount == "v2") for key in keys[:key_count]]
        texts = [key.as_factor(values) for key, values in zip(keys[:2], ids, strict=False)]
        texts += map(make.names, ids[2:])
        columns = {f"id{i}": values for i, values in [*enumerate(ids, 1), *enumerate(texts, 4)]}
        return make.table(**columns, **{amount: make.amounts(length)})

    return {
        "x": side(3, keys[2].count, "v1"),
        "small": side(1, keys[0].count, "v2"),
        "medium": side(2, keys[1].count, "v2"),
        "big": side(3, keys[2].count, "v2"),
    }


def frame_of(table: Table) -> cl.DataFrame:
    return cl.DataFrame._make(table, numbered(table.rows), Labels(table.names))
