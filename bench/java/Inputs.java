package colonnade;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Makes colonnade-bench's inputs of one size, and closes them together. */
final class Inputs implements AutoCloseable {
  private static final int LONGEST_TEXT = 32;

  final Context context;
  final int rows;
  final String[] texts;
  private final List<Handle> kept = new ArrayList<>();

  Inputs(Context context, int rows) {
    this.context = context;
    this.rows = rows;
    int[] ends = offsets(i -> (below(1, i, LONGEST_TEXT + 1) + below(2, i, LONGEST_TEXT + 1)) / 2);
    char[] all = new char[ends[rows]];
    for (int i = 0; i < all.length; i++) {
      all[i] = (char) (' ' + below(3, i, 95));
    }
    texts = new String[rows];
    Arrays.setAll(texts, i -> new String(all, ends[i], ends[i + 1] - ends[i]));
  }

  /** SplitMix64. */
  static long random(long stream, long i) {
    long x = (stream << 40) + i + 0x9E3779B97F4A7C15L;
    x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
    x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
    return x ^ x >>> 31;
  }

  /** The unsigned remainder, which Java 17's own method is slow to find. */
  static int below(long stream, long i, int limit) {
    long word = random(stream, i);
    return (int) (((word >>> 1) % limit * 2 + (word & 1)) % limit);
  }

  IntStream eachRow() {
    return IntStream.range(0, rows);
  }

  long[] words(int stream) {
    return eachRow().mapToLong(i -> random(stream, i)).toArray();
  }

  double[] fractions(int stream) {
    return eachRow().mapToDouble(i -> (random(stream, i) >>> 11) / 0x1p53).toArray();
  }

  boolean[] flags(IntPredicate test) {
    boolean[] flags = new boolean[rows];
    eachRow().parallel().forEach(i -> flags[i] = test.test(i));
    return flags;
  }

  /** One row in ten is null. */
  boolean[] validity(int stream) {
    return flags(i -> below(stream, i, 100) >= 10);
  }

  int[] offsets(IntUnaryOperator length) {
    int[] offsets = new int[rows + 1];
    Arrays.setAll(offsets, i -> i == 0 ? 0 : offsets[i - 1] + length.applyAsInt(i - 1));
    return offsets;
  }

  <T extends Handle> T keep(T handle) {
    kept.add(handle);
    return handle;
  }

  ColumnVector column(TypeId id, Object values, boolean[] valid) {
    return keep(ColumnVector.fromArray(context, DataType.of(id), values, valid));
  }

  ColumnVector ints(int[] values) {
    return column(TypeId.INT32, values, null);
  }

  Table table(ColumnVector... columns) {
    return keep(Table.of(columns));
  }

  ColumnVector structs(ColumnVector... fields) {
    return keep(ColumnVector.ofStructs(context, table(fields), null));
  }

  ColumnVector lists(int[] offsets, ColumnVector elements) {
    return keep(ColumnVector.ofLists(context, offsets, elements, null));
  }

  @Override
  public void close() {
    kept.forEach(Handle::close);
  }
}
