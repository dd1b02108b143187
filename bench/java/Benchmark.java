package colonnade;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Times every case at each number of rows given, as colonnade-bench does, and fails on a wrong
 * result. The property "cases" is a regular expression that chooses cases, "runs" sets the timed
 * runs, and "warmup" the runs on a few rows that let the JIT compile each path.
 */
public final class Benchmark {
  private static final int FLUSH_BYTES = 256 << 20;
  private static final int WARM_UP_ROWS = 100;

  private final int runs;
  /** Concatenating these empties the device's caches. Null while warming up. */
  private final Table[] filler;

  private Benchmark(int runs, Table[] filler) {
    this.runs = runs;
    this.filler = filler;
  }

  static void expect(Object expected, Object found) {
    if (!Objects.deepEquals(expected, found)) {
      throw new AssertionError("wrong result");
    }
  }

  private static void close(Object result) {
    if (result instanceof Handle handle) {
      handle.close();
    } else if (result instanceof List<?> all && !all.isEmpty() && all.get(0) instanceof Handle) {
      all.forEach(Benchmark::close);
    }
  }

  /** {@code check} tests the first result, and gives the figure that is printed beside the time. */
  <T> void time(String name, Supplier<T> call, ToDoubleFunction<T> check) {
    if (!name.matches("(" + System.getProperty("cases", "") + ").*")) {
      return;
    }
    T first = call.get();
    double figure = check.applyAsDouble(first);
    close(first);
    long[] times = new long[runs];
    for (int i = 0; i < runs; i++) {
      if (filler != null) {
        Table.concatenate(filler).close();
      }
      long start = System.nanoTime();
      T result = call.get();
      times[i] = System.nanoTime() - start;
      close(result);
    }
    Arrays.sort(times);
    if (filler != null) {
      System.out.printf(Locale.ROOT, "%s\t%.1f\t%.0f%n", name, times[runs / 2] / 1e3, figure);
    }
  }

  private void timeAll(Context context, int rows) {
    try (Inputs inputs = new Inputs(context, rows)) {
      new Operations(this, inputs).timeAll();
      new Transfers(this, inputs).timeAll();
    }
  }

  /** Prints colonnade-bench's columns: the case, median microseconds and the check figure. */
  public static void main(String[] sizes) {
    Table[] filler = new Table[64];
    try (Context context = new Context();
        ColumnVector zeros = ColumnVector.ofLongs(context, new long[FLUSH_BYTES / 8 / 64]);
        Table part = Table.of(zeros)) {
      Arrays.fill(filler, part);
      new Benchmark(Integer.getInteger("warmup", 1000), null).timeAll(context, WARM_UP_ROWS);
      System.out.println("case\tus\tcheck");
      for (String rows : sizes) {
        new Benchmark(Integer.getInteger("runs", 7), filler)
            .timeAll(context, Integer.parseInt(rows));
      }
    }
  }
}
