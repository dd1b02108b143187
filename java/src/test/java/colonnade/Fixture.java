package colonnade;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** A context on COLONNADE_DEVICE. A test must give back all the memory that it took. */
abstract class Fixture {
  final Context context = new Context();
  final Random random = new Random(1);
  private final List<AutoCloseable> kept = new ArrayList<>();

  /** Closes it after the test. */
  <T extends AutoCloseable> T keep(T resource) {
    kept.add(resource);
    return resource;
  }

  @AfterEach
  void nothingLeaks() throws Exception {
    for (AutoCloseable resource : kept) {
      resource.close();
    }
    assertEquals(0, context.counters().bytesInUse());
    context.close();
  }

  static List<Object> list(Object... items) {
    return Arrays.asList(items);
  }

  ColumnVector ints(Integer... values) {
    int[] stored = new int[values.length];
    boolean[] valid = new boolean[values.length];
    for (int i = 0; i < values.length; i++) {
      valid[i] = values[i] != null;
      stored[i] = valid[i] ? values[i] : -1;
    }
    return keep(ColumnVector.fromArray(context, DataType.of(TypeId.INT32), stored, valid));
  }

  /** Below {@code bound}, and null for one row in ten. */
  ColumnVector randomInts(int rows, int bound) {
    Integer[] values = new Integer[rows];
    Arrays.setAll(values, i -> random.nextInt(10) == 0 ? null : random.nextInt(bound));
    return ints(values);
  }

  ColumnVector strings(String... values) {
    return keep(ColumnVector.ofStrings(context, values));
  }

  ColumnVector lists(ColumnVector elements, boolean[] valid, int... offsets) {
    return keep(ColumnVector.ofLists(context, offsets, elements, valid));
  }

  ColumnVector structs(boolean[] valid, ColumnVector... fields) {
    return keep(ColumnVector.ofStructs(context, table(fields), valid));
  }

  Table table(ColumnVector... columns) {
    return keep(Table.of(columns));
  }

  List<Object> read(ColumnVector column) {
    return keep(column).toList();
  }

  List<List<Object>> rows(Table table) {
    keep(table);
    List<List<Object>> columns =
        IntStream.range(0, table.columnCount()).mapToObj(i -> table.column(i).toList()).toList();
    return IntStream.range(0, (int) table.rowCount())
        .mapToObj(row -> columns.stream().map(column -> column.get(row)).toList())
        .toList();
  }
}
