package colonnade;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;

/**
 * A type with its parameters. Those that do not apply are 0, null or empty.
 *
 * @param index the integer type of a dictionary's indices
 * @param children a struct's fields, a list's element, a map's entries or a dictionary's keys
 */
public record DataType(
    TypeId id,
    int precision,
    int scale,
    Unit unit,
    String zone,
    int listSize,
    TypeId index,
    List<Field> children) {

  /** In the order of {@code cln_time_unit}. */
  public enum Unit {
    SECONDS,
    MILLISECONDS,
    MICROSECONDS,
    NANOSECONDS
  }

  /** A named child. */
  public record Field(String name, DataType type) {}

  /** Copies the children. */
  public DataType {
    Objects.requireNonNull(id);
    children = List.copyOf(children);
  }

  /** A type without parameters. */
  public static DataType of(TypeId id) {
    return new DataType(id, 0, 0, null, null, 0, null, List.of());
  }

  /** One of the three decimal types. */
  public static DataType decimal(TypeId id, int precision, int scale) {
    return new DataType(id, precision, scale, null, null, 0, null, List.of());
  }

  /** A time, duration or timestamp. Only a timestamp has a zone, which may be null. */
  public static DataType time(TypeId id, Unit unit, String zone) {
    return new DataType(id, 0, 0, unit, zone, 0, null, List.of());
  }

  /** Describes a live {@code cln_type}. */
  static DataType at(long address) {
    long[] info = Native.describeType(address);
    List<Field> children = new ArrayList<>();
    for (int i = 7; i < info.length; i += 2) {
      children.add(new Field(Utf8.at(info[i]), at(info[i + 1])));
    }
    TypeId id = TypeId.of(info[0]);
    return new DataType(
        id,
        (int) info[1],
        (int) info[2],
        hasUnit(id) ? Unit.values()[(int) info[3]] : null,
        Utf8.at(info[4]),
        (int) info[5],
        id == TypeId.DICTIONARY ? TypeId.of(info[6]) : null,
        children);
  }

  private static boolean hasUnit(TypeId id) {
    return id.compareTo(TypeId.TIME32) >= 0 && id.compareTo(TypeId.DURATION) <= 0;
  }

  /** Calls {@code call} with this flat, string or binary type as a {@code cln_type}. */
  <T> T asNative(LongFunction<T> call) {
    if (id.compareTo(TypeId.BINARY) > 0) {
      throw new ColonnadeException.TypeError(id + " is not a flat, string or binary type");
    }
    int step = hasUnit(id) ? Objects.requireNonNull(unit, id + " needs a unit").ordinal() : 0;
    long type = Native.createType(id.ordinal(), precision, scale, step, Utf8.terminated(zone));
    try {
      return call.apply(type);
    } finally {
      Native.releaseType(type);
    }
  }
}
