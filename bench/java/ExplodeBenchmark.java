import colonnade.ColumnVector;
import colonnade.Context;
import colonnade.DataType;
import colonnade.Table;
import colonnade.TypeId;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Times explode/nested/ROWS, on colonnade-bench's input, for each ROWS given: the explode, then
 * wrapping every nested column of the result and reading its null count. The properties "runs" and
 * "warmup" set the timed runs, and the runs on a small table that let the JIT compile the path.
 */
public final class ExplodeBenchmark {
  private static final int STRUCTS = 20;
  private static final int LEAVES = 4;
  private static final int FLUSH_BYTES = 256 << 20;

  private final Context context = new Context();
  private final int rows;
  private final int[] offsets;
  private long expectedNulls;

  private ExplodeBenchmark(int rows) {
    this.rows = rows;
    offsets = new int[rows + 1];
    for (int i = 0; i < rows; i++) {
      offsets[i + 1] = offsets[i] + (int) Long.remainderUnsigned(random(1, i), 9);
    }
  }

  /** SplitMix64. */
  private static long random(long stream, long i) {
    long x = (stream << 40) + i + 0x9E3779B97F4A7C15L;
    x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
    x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
    return x ^ x >>> 31;
  }

  private ColumnVector leaf(TypeId id, Object values, int stream) {
    boolean[] valid = new boolean[rows];
    for (int i = 0; i < rows; i++) {
      valid[i] = Long.remainderUnsigned(random(stream, i), 100) >= 10;
      expectedNulls += valid[i] ? 0 : offsets[i + 1] - offsets[i];
    }
    return ColumnVector.fromArray(context, DataType.of(id), values, valid);
  }

  /** Closes the columns. */
  private static Table tableOf(ColumnVector... columns) {
    Table table = Table.of(columns);
    Arrays.stream(columns).forEach(ColumnVector::close);
    return table;
  }

  private ColumnVector structOf(ColumnVector... columns) {
    try (Table fields = tableOf(columns)) {
      return ColumnVector.ofStructs(context, fields, null);
    }
  }

  private Table input() {
    int[] ints = IntStream.range(0, rows).toArray();
    long[] longs = LongStream.range(0, rows).toArray();
    double[] floats =
        LongStream.of(longs).mapToDouble(i -> (random(1, i) >>> 11) / 0x1p53).toArray();
    int[] elements = IntStream.range(0, offsets[rows]).map(i -> (int) random(2, i)).toArray();
    ColumnVector[] columns = new ColumnVector[1 + STRUCTS];
    try (ColumnVector child = ColumnVector.ofInts(context, elements)) {
      columns[0] = ColumnVector.ofLists(context, offsets, child, null);
    }
    for (int c = 0; c < STRUCTS; c++) {
      int stream = 100 + LEAVES * c;
      ColumnVector inner =
          structOf(leaf(TypeId.INT32, ints, stream + 2), leaf(TypeId.INT64, longs, stream + 3));
      columns[1 + c] =
          structOf(
              leaf(TypeId.INT32, ints, stream), leaf(TypeId.FLOAT64, floats, stream + 1), inner);
    }
    return tableOf(columns);
  }

  private static long allNulls(ColumnVector column) {
    long nulls = column.nullCount();
    for (int i = 0; i < column.childCount(); i++) {
      nulls += allNulls(column.child(i));
    }
    return nulls;
  }

  private long timeOnce(Table input) {
    long start = System.nanoTime();
    try (Table exploded = input.explode(0)) {
      long nulls = 0;
      for (int i = 0; i < exploded.columnCount(); i++) {
        nulls += allNulls(exploded.column(i));
      }
      long nanoseconds = System.nanoTime() - start;
      if (nulls != expectedNulls || exploded.rowCount() != offsets[rows]) {
        throw new AssertionError("wrong result for " + rows + " rows");
      }
      return nanoseconds;
    }
  }

  /** The median in microseconds. Writing 256 MB before each run empties the caches. */
  private double time(int runs, boolean flush) {
    long[] times = new long[runs];
    try (context;
        Table input = input();
        Table filler = tableOf(ColumnVector.ofLongs(context, new long[FLUSH_BYTES / 8 / 64]))) {
      Table[] copies = new Table[64];
      Arrays.fill(copies, filler);
      timeOnce(input);
      for (int i = 0; i < runs; i++) {
        if (flush) {
          Table.concatenate(copies).close();
        }
        times[i] = timeOnce(input);
      }
    }
    Arrays.sort(times);
    return times[runs / 2] / 1e3;
  }

  /** Prints colonnade-bench's columns: the case, microseconds and result rows. */
  public static void main(String[] sizes) {
    new ExplodeBenchmark(10).time(Integer.getInteger("warmup", 5000), false);
    System.out.println("case\tus\tcheck");
    for (String size : sizes) {
      ExplodeBenchmark bench = new ExplodeBenchmark(Integer.parseInt(size));
      double micros = bench.time(Integer.getInteger("runs", 15), true);
      int check = bench.offsets[bench.rows];
      System.out.printf(Locale.ROOT, "explode/nested/%s\t%.1f\t%d%n", size, micros, check);
    }
  }
}
