package colonnade;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class LifetimeTest extends Fixture {
  private Object anArgument(Class<?> type) {
    if (type.isArray() || type.isEnum()) {
      return type.isEnum()
          ? type.getEnumConstants()[0]
          : Array.newInstance(type.componentType(), 0);
    }
    return list(0, 0L, "a", int[].class, ints(0), table(ints(0)), Scalar.of(0)).stream()
        .filter(value -> type.isPrimitive() || type.isInstance(value))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void everyMethodThrowsAfterClose() throws Exception {
    Table table = table(lists(ints(1), null, 0, 1));
    ColumnVector lent = table.column(0).child(0);
    for (AutoCloseable closed : List.of(table, ints(1), new Context(), Scalar.of(1))) {
      closed.close();
      closed.close();
      assertUnusable(closed);
    }
    assertUnusable(lent);
  }

  private void assertUnusable(Object closed) {
    for (Method method : closed.getClass().getMethods()) {
      if (Modifier.isStatic(method.getModifiers())
          || method.getDeclaringClass() == Object.class
          || method.getName().equals("close")) {
        continue;
      }
      Object[] arguments =
          Arrays.stream(method.getParameterTypes()).map(this::anArgument).toArray();
      Throwable thrown =
          assertThrows(
              InvocationTargetException.class,
              () -> method.invoke(closed, arguments),
              method::toString);
      assertEquals(IllegalStateException.class, thrown.getCause().getClass(), method::toString);
    }
  }

  @Test
  void aClosedArgumentThrows() {
    Table table = table(ints(0));
    ColumnVector column = ints(0);
    Scalar scalar = Scalar.of(0);
    Context closed = new Context();
    column.close();
    scalar.close();
    closed.close();
    assertThrows(IllegalStateException.class, () -> table.gather(column));
    assertThrows(IllegalStateException.class, () -> Table.of(table.column(0), column));
    assertThrows(IllegalStateException.class, () -> table.column(0).contains(scalar));
    assertThrows(IllegalStateException.class, () -> ColumnVector.ofStrings(closed, "a"));
    assertThrows(IllegalStateException.class, () -> ColumnVector.ofStructs(closed, table, null));
  }

  @Test
  void closingOrderDoesNotMatter() throws Exception {
    for (int round = 0; round < 20; round++) {
      Context own = new Context();
      ColumnVector column = ColumnVector.ofInts(own, 4, 5);
      Table table = Table.of(column);
      ColumnVector retained = table.column(0).retain();
      List<AutoCloseable> others = Arrays.asList(own, column, table, table.column(0));
      Collections.shuffle(others, random);
      for (AutoCloseable other : others) {
        other.close();
        assertEquals(9L, retained.reduce(Aggregate.SUM).value());
      }
      retained.close();
    }
  }

  @Test
  void closingALentColumnLeavesItsTable() {
    Table table = table(ints(1));
    table.column(0).close();
    assertEquals(list(1), table.column(0).toList());
  }

  /** Each call gives the right answer or throws, though freed memory is reused at once. */
  @Test
  void closingWhileOthersAreWorkingIsSafe() throws Exception {
    int[] values = IntStream.range(0, 20_000).toArray();
    long sum = IntStream.of(values).asLongStream().sum();
    ExecutorService threads = Executors.newFixedThreadPool(4);
    for (int round = 0; round < 40; round++) {
      Context own = new Context(context.device(), 0, 1);
      ColumnVector column = ColumnVector.ofInts(own, values);
      Table table = Table.of(column);
      CountDownLatch working = new CountDownLatch(1 + round % 8);
      Runnable work =
          () -> {
            while (true) {
              try (Table copy = table.gather(table.column(0))) {
                assertEquals(sum, copy.column(0).reduce(Aggregate.SUM).value());
              } finally {
                working.countDown();
              }
            }
          };
      List<Future<?>> workers = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        workers.add(threads.submit(() -> assertThrows(IllegalStateException.class, work::run)));
      }
      working.await();
      column.close();
      table.close();
      ColumnVector.ofInts(own, new int[values.length]).close();
      own.close();
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
    threads.shutdown();
  }

  @Test
  void aForgottenColumnIsFreedAfterCollection() throws InterruptedException {
    ColumnVector.ofInts(context, 1, 2, 3);
    assertTrue(context.counters().peakBytes() > 0);
    while (context.counters().bytesInUse() > 0) {
      System.gc();
      Thread.sleep(10);
    }
  }
}
