package colonnade;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExplodeTest extends Fixture {
  @Test
  void theFourKindsDifferInEmptyListsAndPositions() {
    ColumnVector lists =
        lists(ints(7, null, 9), new boolean[] {true, false, true, true}, 0, 2, 2, 2, 3);
    Table table = table(strings("a", "b", "c", "d"), lists);
    assertEquals(list(list("a", 7), list("a", null), list("d", 9)), rows(table.explode(1)));
    assertEquals(
        list(list("a", 0L, 7), list("a", 1L, null), list("d", 0L, 9)),
        rows(table.explodePosition(1)));
    assertEquals(
        list(list("a", 7), list("a", null), list("b", null), list("c", null), list("d", 9)),
        rows(table.explodeOuter(1)));
    assertEquals(
        list(
            list("a", 0L, 7),
            list("a", 1L, null),
            list("b", null, null),
            list("c", null, null),
            list("d", 0L, 9)),
        rows(table.explodeOuterPosition(1)));
  }

  /** A list of 3 elements a row, beside {@code width} structs that nest {@code depth} deep. */
  private Table nested(int rows, int width, int depth) {
    int[] offsets = new int[rows + 1];
    Arrays.setAll(offsets, i -> 3 * i);
    ColumnVector[] columns = new ColumnVector[1 + width];
    columns[0] = lists(randomInts(3 * rows, 9), null, offsets);
    for (int c = 1; c <= width; c++) {
      columns[c] = randomInts(rows, 9);
      for (int level = 0; level < depth; level++) {
        columns[c] = structs(null, randomInts(rows, 9), columns[c]);
      }
    }
    return table(columns);
  }

  private static long allNulls(ColumnVector column, boolean byReading) {
    long nulls = byReading ? Collections.frequency(column.toList(), null) : column.nullCount();
    for (int i = 0; i < column.childCount(); i++) {
      nulls += allNulls(column.child(i), byReading);
    }
    return nulls;
  }

  private static long allNulls(Table table, boolean byReading) {
    long nulls = 0;
    for (int i = 0; i < table.columnCount(); i++) {
      nulls += allNulls(table.column(i), byReading);
    }
    return nulls;
  }

  private List<Long> launchesAndWaits(Table table) {
    Context.Counters before = context.counters();
    Table exploded = keep(table.explode(0));
    Context.Counters after = context.counters();
    long nulls = allNulls(exploded, false);
    assertEquals(after, context.counters(), "wrapping and counting do no device work");
    assertEquals(allNulls(exploded, true), nulls);
    assertTrue(nulls > 0);
    return List.of(after.launches() - before.launches(), after.waits() - before.waits());
  }

  /** If the call counted nulls column by column, the second would cost far more than the first. */
  @Test
  void wrappingEveryColumnAndReadingEveryNullCountIsFree() {
    List<Long> small = launchesAndWaits(nested(100, 1, 1));
    assertTrue(small.get(0) > 0);
    assertEquals(small, launchesAndWaits(nested(100, 20, 12)));
  }
}
