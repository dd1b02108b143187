package colonnade;

import static colonnade.Benchmark.expect;
import static colonnade.Inputs.below;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Building columns from Java's arrays and objects, and reading them back. */
final class Transfers {
  private final Benchmark bench;
  private final Inputs in;

  Transfers(Benchmark bench, Inputs in) {
    this.bench = bench;
    this.in = in;
  }

  private void bothWays(
      String kind, Supplier<ColumnVector> build, Function<ColumnVector, ?> read, Object expected) {
    bench.time("build/" + kind + "/" + in.rows, build, column -> {
      expect(expected, read.apply(column));
      return column.rowCount();
    });
    try (ColumnVector column = build.get()) {
      timeReading(kind, () -> read.apply(column), expected);
    }
  }

  private void timeReading(String kind, Supplier<?> read, Object expected) {
    bench.time("read/" + kind + "/" + in.rows, read, found -> {
      expect(expected, found);
      return in.rows;
    });
  }

  void timeAll() {
    Context on = in.context;
    long[] longs = in.words(1);
    bothWays("longs", () -> ColumnVector.ofLongs(on, longs), c -> c.toArray(long[].class), longs);
    boolean[] flags = in.validity(2);
    bothWays(
        "bools", () -> ColumnVector.ofBooleans(on, flags), c -> c.toArray(boolean[].class), flags);
    DataType int64 = DataType.of(TypeId.INT64);
    bothWays(
        "nulls", () -> ColumnVector.fromArray(on, int64, longs, flags), c -> c.validity(), flags);
    List<String> texts = List.of(in.texts);
    bothWays("strings", () -> ColumnVector.ofStrings(on, in.texts), ColumnVector::toList, texts);

    int[] offsets = in.offsets(i -> below(1, i, 5));
    ColumnVector elements = in.ints(IntStream.range(0, offsets[in.rows]).toArray());
    Object lists = in.eachRow()
        .mapToObj(i -> IntStream.range(offsets[i], offsets[i + 1]).boxed().toList()).toList();
    bothWays(
        "lists", () -> ColumnVector.ofLists(on, offsets, elements, null), c -> c.toList(), lists);
    ColumnVector numbers = in.column(TypeId.INT64, longs, null);
    Table fields = in.table(numbers, in.keep(ColumnVector.ofStrings(on, in.texts)));
    Object structs = in.eachRow().mapToObj(i -> Arrays.asList(longs[i], in.texts[i])).toList();
    bothWays("structs", () -> ColumnVector.ofStructs(on, fields, null), c -> c.toList(), structs);

    timeReading("boxed", numbers::toList, LongStream.of(longs).boxed().toList());
    timeReading("one", () -> numbers.get(1).value(), longs[1]);
    bench.time("arrow/" + in.rows, () -> throughArrow(fields), found -> {
      expect(longs, found.column(0).toArray(long[].class));
      return found.rowCount();
    });
  }

  private Table throughArrow(Table table) {
    try (ArrowStructs host = new ArrowStructs()) {
      table.exportArrow(host.schema(), host.array());
      return Table.importArrow(in.context, host.schema(), host.array());
    }
  }
}
