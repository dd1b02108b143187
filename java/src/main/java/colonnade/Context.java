package colonnade;

import java.util.function.Supplier;

/** A device with its stream and memory pool. Tables and columns stay usable after it is closed. */
public final class Context extends Handle {
  /** Totals since the context was made. On the CPU, a launch is one run of a primitive. */
  public record Counters(
      long launches, long waits, long copies, long allocations, long bytesInUse, long peakBytes) {}

  /** On {@code COLONNADE_DEVICE} if that is set, else on a working GPU, else on the CPU. */
  public Context() {
    this(null, 0, 0);
  }

  /** On "cpu", "cuda" or "cuda:N". */
  public Context(String device) {
    this(device, 0, 0);
  }

  /** A null device, a limit of 0 bytes and 0 CPU threads each mean the default. */
  public Context(String device, long memoryLimit, int threads) {
    this(create(device, memoryLimit, threads));
  }

  private Context(long address) {
    super(address, () -> Native.releaseContext(address));
  }

  private static long create(String device, long memoryLimit, int threads) {
    if (memoryLimit < 0) {
      throw new IllegalArgumentException("the memory limit is negative");
    }
    return Native.createContext(Utf8.terminated(device), memoryLimit, threads);
  }

  /** "cpu" or "cuda:N". */
  public String device() {
    return text(0);
  }

  /** The hardware's name. */
  public String deviceName() {
    return text(1);
  }

  /** Why a default context took the CPU; empty if it has a GPU or was asked for the CPU. */
  public String fallbackReason() {
    return text(2);
  }

  private String text(int which) {
    return using(() -> Utf8.at(Native.contextTexts(address)[which]), this);
  }

  /** Reading them does no device work. */
  public Counters counters() {
    long[] now = using(() -> Native.counters(address), this);
    return new Counters(now[0], now[1], now[2], now[3], now[4], now[5]);
  }

  /** Gives the pool's idle memory back to the system. */
  public void trim() {
    use(() -> Native.trim(address));
  }

  Table makeTable(Supplier<long[]> call) {
    return new Table(address, new Node(using(call, this), 0));
  }

  ColumnVector makeColumn(Supplier<long[]> call) {
    return new ColumnVector(address, new Node(using(call, this), 0));
  }
}
