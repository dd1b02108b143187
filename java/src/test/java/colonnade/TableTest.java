package colonnade;

import static colonnade.Table.Nulls.DIFFER;
import static colonnade.Table.Nulls.MATCH;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Operations against plain Java on the same rows. */
class TableTest extends Fixture {
  private static final int ROWS = 3000;

  private final Table table = table(randomInts(ROWS, 200), randomInts(ROWS, 1000));
  private final List<List<Object>> rows = rows(table);
  private final Table keys = keep(table.select(0));
  private final Table others = table(randomInts(150, 300));

  @Test
  void filterAndGatherChooseRows() {
    boolean[] mask = new boolean[ROWS];
    int[] chosen = IntStream.range(0, ROWS).filter(i -> random.nextBoolean()).toArray();
    IntStream.of(chosen).forEach(i -> mask[i] = true);
    List<List<Object>> expected = IntStream.of(chosen).mapToObj(rows::get).toList();
    assertEquals(expected, rows(table.filter(keep(ColumnVector.ofBooleans(context, mask)))));
    assertEquals(expected, rows(table.gather(keep(ColumnVector.ofInts(context, chosen)))));
    assertEquals(list(rows.get(9), list(null, null)), rows(table.gather(ints(9, null))));
  }

  @Test
  void splitAndConcatenateAreInverses() {
    List<Table> parts = table.split(0, 33, 2000);
    assertEquals(
        List.of(rows.subList(0, 0), rows.subList(0, 33), rows.subList(33, 2000)),
        parts.stream().map(this::rows).toList().subList(0, 3));
    assertEquals(rows, rows(Table.concatenate(parts.toArray(Table[]::new))));
  }

  private static boolean matches(Object left, Object right, Table.Nulls nulls) {
    return Objects.equals(left, right) && (left != null || nulls == MATCH);
  }

  private Set<List<Object>> pairs(Table.Join kind, Table.Nulls nulls) {
    List<Object> right = others.column(0).toList();
    Set<List<Object>> pairs = new HashSet<>();
    boolean full = kind == Table.Join.FULL;
    IntStream.range(0, full || kind == Table.Join.LEFT ? ROWS : 0)
        .forEach(i -> pairs.add(list(i, null)));
    IntStream.range(0, full || kind == Table.Join.RIGHT ? right.size() : 0)
        .forEach(j -> pairs.add(list(null, j)));
    for (int i = 0; i < ROWS; i++) {
      for (int j = 0; j < right.size(); j++) {
        if (matches(rows.get(i).get(0), right.get(j), nulls)) {
          pairs.add(list(i, j));
          pairs.removeAll(List.of(list(i, null), list(null, j)));
        }
      }
    }
    return pairs;
  }

  @Test
  void joinsPairEqualKeys() {
    for (Table.Join kind : Table.Join.values()) {
      for (Table.Nulls nulls : Table.Nulls.values()) {
        Set<List<Object>> expected = pairs(kind, nulls);
        List<List<Object>> found = rows(keys.join(others, kind, nulls));
        assertEquals(expected.size(), found.size());
        assertEquals(expected, new HashSet<>(found));
      }
    }
  }

  @Test
  void membershipFindsEqualKeys() {
    List<Object> right = others.column(0).toList();
    for (Table.Nulls nulls : Table.Nulls.values()) {
      List<Boolean> found =
          rows.stream()
              .map(row -> right.stream().anyMatch(key -> matches(row.get(0), key, nulls)))
              .toList();
      assertEquals(found, read(others.contains(keys, nulls)));
      assertEquals(
          IntStream.range(0, ROWS).filter(found::get).boxed().toList(),
          read(keys.semiJoin(others, nulls)));
      assertEquals(
          IntStream.range(0, ROWS).filter(i -> !found.get(i)).boxed().toList(),
          read(keys.antiJoin(others, nulls)));
    }
    assertEquals(
        read(others.contains(keys, DIFFER)), read(others.column(0).contains(keys.column(0))));
  }

  @Test
  void groupByAggregatesEachKey() {
    Map<Object, IntSummaryStatistics> groups = new LinkedHashMap<>();
    for (List<Object> row : rows) {
      IntSummaryStatistics group =
          groups.computeIfAbsent(row.get(0), k -> new IntSummaryStatistics());
      if (row.get(1) instanceof Integer value) {
        group.accept(value);
      }
    }
    List<Object> expected = new ArrayList<>();
    groups.forEach(
        (key, all) -> expected.add(list(key, all.getSum(), all.getMax(), all.getCount())));
    Aggregate.Request[] requests =
        {Aggregate.SUM.of(1), Aggregate.MAX.of(1), Aggregate.COUNT.of(1)};
    assertEquals(
        expected, rows(table.groupBy(new int[] {0}, Table.GroupOrder.FIRST_SEEN, requests)));
    Table sorted = keep(table.groupBy(new int[] {0}, Table.GroupOrder.BY_KEY));
    assertEquals(list(0, 1, 2), sorted.column(0).toList().subList(0, 3));
  }

  @Test
  void everyReductionGivesItsValue() {
    ColumnVector column = ints(3, null, 1, 8);
    List<Object> expected =
        list(12L, 24L, 74L, 4.0, 13.0, Math.sqrt(13), 1, 8, 3L, 4L, true, true, 3, 8, 2L, 3L, 3.0);
    List<Aggregate> all = List.of(Aggregate.values());
    assertEquals(expected, all.stream().map(op -> column.reduce(op).value()).toList());
    Aggregate.Request[] requests =
        all.stream().map(op -> op.of(0)).toArray(Aggregate.Request[]::new);
    assertEquals(expected, table(column).reduce(requests).stream().map(Scalar::value).toList());
    assertEquals("😀", strings("a", "😀").reduce(Aggregate.MAX).value());
    assertEquals(null, ints().reduce(Aggregate.SUM).value());
  }

  @Test
  void sortingIsStable() {
    Comparator<List<Object>> order =
        Comparator.comparing(
            row -> (Integer) row.get(0), Comparator.nullsFirst(Comparator.<Integer>reverseOrder()));
    SortKey first = new SortKey(0, true, true);
    assertEquals(rows.stream().sorted(order).toList(), rows(table.sort(first)));
    Comparator<List<Object>> both =
        order.thenComparing(row -> (Integer) row.get(1), Comparator.nullsLast(Integer::compare));
    assertEquals(
        rows.stream().sorted(both).toList(),
        rows(table.gather(keep(table.sortedOrder(first, SortKey.ascending(1))))));
  }

  @Test
  void aPartitionKeepsEachKeyTogether() {
    List<Table> parts = table.hashPartition(7, 0);
    assertEquals(7, parts.size());
    assertEquals(ROWS, parts.stream().mapToLong(Table::rowCount).sum());
    for (Table part : parts) {
      Set<Object> held = new HashSet<>(part.column(0).toList());
      assertTrue(held.size() > 5);
      assertEquals(rows.stream().filter(row -> held.contains(row.get(0))).toList(), rows(part));
    }
  }

  @Test
  void failuresHaveTypesAndLeaveTheTableUsable() {
    assertThrows(ColonnadeException.OutOfRange.class, () -> table.gather(ints(ROWS)));
    assertThrows(ColonnadeException.OutOfRange.class, () -> table.select(2));
    assertThrows(ColonnadeException.TypeError.class, () -> table.explode(0));
    assertThrows(ColonnadeException.InvalidArgument.class, () -> table(ints(1), ints(1, 2)));
    assertThrows(ColonnadeException.InvalidArgument.class, () -> new Context("abacus"));
    assertThrows(ColonnadeException.NoDevice.class, () -> new Context("cuda:999"));
    assertThrows(ColonnadeException.class, () -> table.hashPartition(-1, 0));
    assertThrows(ColonnadeException.class, () -> table.hashPartition(Integer.MAX_VALUE, 0));
    assertThrows(ColonnadeException.class, () -> table.split(5, 4));
    assertThrows(IndexOutOfBoundsException.class, () -> table.column(2));
    assertThrows(NullPointerException.class, () -> table.filter(null));
    ColumnVector large = keep(ColumnVector.ofLongs(context, Long.MAX_VALUE, 1));
    assertThrows(ColonnadeException.Overflow.class, () -> large.reduce(Aggregate.SUM));
    Context small = keep(new Context(context.device(), 1 << 20, 0));
    assertThrows(
        ColonnadeException.OutOfMemory.class, () -> ColumnVector.ofInts(small, new int[1 << 20]));
    assertEquals(rows, rows(table));
  }
}
