package colonnade;

import static colonnade.Benchmark.expect;
import static colonnade.Inputs.below;
import static colonnade.Inputs.random;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The engine's operations. A case that colonnade-bench also has, has its name and input. */
final class Operations {
  private static final int COLUMNS = 4;
  private static final int STRUCTS = 20;
  private static final int RIGHT_ROWS = 1000;
  private static final int GROUPS = 100;
  private static final int PARTS = 64;
  private static final Table.Nulls DIFFER = Table.Nulls.DIFFER;

  private final Benchmark bench;
  private final Inputs in;
  private final int rows;

  Operations(Benchmark bench, Inputs in) {
    this.bench = bench;
    this.in = in;
    rows = in.rows;
  }

  void timeAll() {
    moves();
    explodes();
    joins();
    aggregates();
    ColumnVector text = in.keep(ColumnVector.ofStrings(in.context, in.texts));
    bench.time("replace/drop/" + rows + "/32", () -> text.replace("+", ""), found -> {
      List<String> expected = Arrays.stream(in.texts).map(each -> each.replace("+", "")).toList();
      expect(expected, found.toList());
      return expected.stream().mapToLong(String::length).sum();
    });
  }

  /** The result must be these rows of the table of random words. */
  private void timeRows(String name, Supplier<Table> call, IntStream expected) {
    bench.time(name + "/" + rows, call, found -> {
      expect(expected.mapToLong(i -> random(COLUMNS, i)).toArray(), lastColumn(found));
      return found.rowCount();
    });
  }

  private static long[] lastColumn(Table table) {
    return table.column(table.columnCount() - 1).toArray(long[].class);
  }

  private void timeRowNumbers(String name, Supplier<ColumnVector> call, IntStream expected) {
    bench.time(name, call, found -> {
      expect(expected.toArray(), found.toArray(int[].class));
      return found.rowCount();
    });
  }

  private void timeParts(String name, Supplier<List<Table>> call) {
    bench.time(name + "/" + rows + "/" + PARTS, call, parts -> {
      long sum = parts.stream().flatMapToLong(part -> LongStream.of(lastColumn(part))).sum();
      expect(LongStream.of(in.words(COLUMNS)).sum(), sum);
      return parts.stream().mapToLong(Table::rowCount).sum();
    });
  }

  private void moves() {
    ColumnVector[] columns = new ColumnVector[COLUMNS];
    Arrays.setAll(columns, c -> in.column(TypeId.INT64, in.words(c + 1), null));
    Table table = in.table(columns);
    boolean[] chosen = in.flags(i -> random(5, i) % 2 == 0);
    ColumnVector mask = in.column(TypeId.BOOL, chosen, null);
    int[] picks = in.eachRow().map(i -> below(5, i, rows)).toArray();
    ColumnVector map = in.ints(picks);
    timeRows("filter", () -> table.filter(mask), in.eachRow().filter(i -> chosen[i]));
    timeRows("gather", () -> table.gather(map), IntStream.of(picks));
    timeRows("select", () -> table.select(0, COLUMNS - 1), in.eachRow());
    timeRows("table", () -> Table.of(columns), in.eachRow());
    IntStream twice = IntStream.concat(in.eachRow(), in.eachRow());
    timeRows("concatenate", () -> Table.concatenate(table, table), twice);
    long[] cuts = LongStream.range(1, PARTS).map(i -> rows * i / PARTS).toArray();
    timeParts("split/flat", () -> table.split(cuts));
    timeParts("partition", () -> table.hashPartition(PARTS, 0));

    long[] keys = in.words(1);
    long[] sorted = keys.clone();
    Arrays.parallelSort(sorted);
    int[] order = new int[rows];
    in.eachRow().parallel().forEach(i -> order[Arrays.binarySearch(sorted, keys[i])] = i);
    SortKey first = SortKey.ascending(0);
    timeRowNumbers("sort/i64/" + rows, () -> table.sortedOrder(first), IntStream.of(order));
    timeRows("sort/table", () -> table.sort(first), IntStream.of(order));
  }

  private ColumnVector lists(int[] offsets) {
    int[] elements = IntStream.range(0, offsets[rows]).map(i -> (int) random(2, i)).toArray();
    return in.lists(offsets, in.ints(elements));
  }

  private void explodes() {
    int[] offsets = in.offsets(i -> below(1, i, 21));
    long[] numbers = LongStream.range(0, rows).toArray();
    Table narrow = in.table(lists(offsets), in.column(TypeId.INT64, numbers, null));
    timeRepeats("narrow", () -> narrow.explode(0), offsets, 0);
    timeRepeats("outer", () -> narrow.explodeOuter(0), offsets, 1);
    timeRepeats("position", () -> narrow.explodePosition(0), offsets, 0);
    timeRepeats("outer_position", () -> narrow.explodeOuterPosition(0), offsets, 1);
    explodeNested(in.offsets(i -> below(1, i, 9)), numbers);
  }

  private void timeRepeats(String kind, Supplier<Table> call, int[] offsets, int least) {
    bench.time("explode/" + kind + "/" + rows, call, found -> {
      int[] ends = in.offsets(i -> Math.max(least, offsets[i + 1] - offsets[i]));
      long[] expected = new long[ends[rows]];
      in.eachRow().forEach(i -> Arrays.fill(expected, ends[i], ends[i + 1], i));
      expect(expected, lastColumn(found));
      return found.rowCount();
    });
  }

  /** The time includes wrapping every nested column of the result and reading its null count. */
  private void explodeNested(int[] offsets, long[] longs) {
    int[] ints = in.eachRow().toArray();
    double[] floats = in.fractions(1);
    long[] nulls = {0, 0}; // Expected and found.
    ColumnVector[] columns = new ColumnVector[1 + STRUCTS];
    columns[0] = lists(offsets);
    for (int c = 0; c < STRUCTS; c++) {
      boolean[][] valid = new boolean[4][];
      for (int leaf = 0; leaf < valid.length; leaf++) {
        valid[leaf] = in.validity(100 + valid.length * c + leaf);
        for (int i = 0; i < rows; i++) {
          nulls[0] += valid[leaf][i] ? 0 : offsets[i + 1] - offsets[i];
        }
      }
      columns[1 + c] = in.structs(
          in.column(TypeId.INT32, ints, valid[0]),
          in.column(TypeId.FLOAT64, floats, valid[1]),
          in.structs(
              in.column(TypeId.INT32, ints, valid[2]), in.column(TypeId.INT64, longs, valid[3])));
    }
    Table table = in.table(columns);
    Supplier<Table> call = () -> {
      Table exploded = table.explode(0);
      nulls[1] = 0;
      for (int i = 0; i < exploded.columnCount(); i++) {
        nulls[1] += allNulls(exploded.column(i));
      }
      return exploded;
    };
    bench.time("explode/nested/" + rows, call, found -> {
      expect(nulls[0], nulls[1]);
      return found.rowCount();
    });
  }

  private static long allNulls(ColumnVector column) {
    long nulls = column.nullCount();
    for (int i = 0; i < column.childCount(); i++) {
      nulls += allNulls(column.child(i));
    }
    return nulls;
  }

  /** Three rows in ten have a match. */
  private void joins() {
    int[] keys = in.eachRow()
        .map(i -> below(1, i, RIGHT_ROWS) + (below(2, i, 10) < 3 ? 0 : RIGHT_ROWS)).toArray();
    int[] known = IntStream.range(0, RIGHT_ROWS).map(i -> i * 1000003 % RIGHT_ROWS).toArray();
    boolean[] matches = in.flags(i -> keys[i] < RIGHT_ROWS);
    int[] matched = in.eachRow().filter(i -> matches[i]).toArray();
    Table left = in.table(in.ints(keys));
    Table right = in.table(in.ints(known));
    String sides = "/i32/dense/0/" + rows + "/" + RIGHT_ROWS;
    timeRowNumbers("semi" + sides, () -> left.semiJoin(right, DIFFER), IntStream.of(matched));
    IntStream others = in.eachRow().filter(i -> !matches[i]);
    timeRowNumbers("anti" + sides, () -> left.antiJoin(right, DIFFER), others);
    bench.time("inner" + sides, () -> left.join(right, Table.Join.INNER, DIFFER), pairs -> {
      int[] lefts = pairs.column(0).toArray(int[].class);
      expect(
          IntStream.of(lefts).map(i -> keys[i]).toArray(),
          IntStream.of(pairs.column(1).toArray(int[].class)).map(i -> known[i]).toArray());
      expect(matched, IntStream.of(lefts).sorted().toArray());
      return pairs.rowCount();
    });

    ColumnVector needles = in.ints(IntStream.of(keys).map(Operations::sparse).toArray());
    ColumnVector haystack = in.ints(IntStream.of(known).map(Operations::sparse).toArray());
    timeMatches("contains/i32/", () -> haystack.contains(needles), matches);
    timeMatches("contains/table/", () -> right.contains(left, DIFFER), matches);
    Scalar absent = Scalar.of(-1);
    bench.time("contains/scalar/" + rows, () -> left.column(0).contains(absent), found -> {
      expect(false, found);
      return 0;
    });
  }

  private static int sparse(int key) {
    return key * 0x7F4A7C15;
  }

  private void timeMatches(String name, Supplier<ColumnVector> call, boolean[] expected) {
    bench.time(name + rows, call, found -> {
      expect(expected, found.toArray(boolean[].class));
      return in.eachRow().filter(i -> expected[i]).count();
    });
  }

  private static double near(double expected, Object found) {
    expect(true, Math.abs((Double) found - expected) <= 1e-9 * expected);
    return expected;
  }

  private void aggregates() {
    int[] keys = in.eachRow().map(i -> below(1, i, GROUPS)).toArray();
    double[] values = in.fractions(2);
    Table table = in.table(in.ints(keys), in.column(TypeId.FLOAT64, values, null));
    Aggregate.Request sum = Aggregate.SUM.of(1);
    Supplier<Table> grouped = () -> table.groupBy(new int[] {0}, Table.GroupOrder.ANY, sum);
    bench.time("groupby/dense/" + rows + "/" + GROUPS, grouped, found -> {
      double[] sums = new double[GROUPS];
      in.eachRow().forEach(i -> sums[keys[i]] += values[i]);
      int[] groups = found.column(0).toArray(int[].class);
      expect(IntStream.of(keys).distinct().count(), IntStream.of(groups).distinct().count());
      for (int i = 0; i < groups.length; i++) {
        near(sums[groups[i]], found.column(1).get(i).value());
      }
      return groups.length;
    });

    double[] terms = in.fractions(1);
    boolean[] valid = in.validity(2);
    double total = in.eachRow().mapToDouble(i -> valid[i] ? terms[i] : 0).sum();
    ColumnVector column = in.column(TypeId.FLOAT64, terms, valid);
    Table pair = in.table(column, column);
    bench.time(
        "reduce/sum/" + rows, () -> column.reduce(Aggregate.SUM), s -> near(total, s.value()));
    bench.time(
        "reduce/table/" + rows,
        () -> pair.reduce(Aggregate.MAX.of(0), sum),
        found -> near(total, found.get(1).value()));
  }
}
