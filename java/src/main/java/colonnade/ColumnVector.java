package colonnade;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** An immutable column on a device. Its length, kind and null count are known without asking it. */
public final class ColumnVector extends Data {
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  ColumnVector(long context, Node node) {
    super(context, node, Native::releaseColumn);
  }

  ColumnVector(Data lender, Node node) {
    super(lender, node);
  }

  /** A bool column. */
  public static ColumnVector ofBooleans(Context context, boolean... values) {
    return fromArray(context, DataType.of(TypeId.BOOL), values, null);
  }

  /** An int32 column. */
  public static ColumnVector ofInts(Context context, int... values) {
    return fromArray(context, DataType.of(TypeId.INT32), values, null);
  }

  /** An int64 column. */
  public static ColumnVector ofLongs(Context context, long... values) {
    return fromArray(context, DataType.of(TypeId.INT64), values, null);
  }

  /** A float64 column. */
  public static ColumnVector ofDoubles(Context context, double... values) {
    return fromArray(context, DataType.of(TypeId.FLOAT64), values, null);
  }

  /** A string column. Elements may be null. */
  public static ColumnVector ofStrings(Context context, String... values) {
    return ofBytes(context, true, values, Utf8::encode);
  }

  /** A binary column. Elements may be null. */
  public static ColumnVector ofBinary(Context context, byte[]... values) {
    return ofBytes(context, false, values, bytes -> bytes);
  }

  /**
   * Copies a column of any flat type from the primitive array that stores it: {@code int[]} for
   * int32, uint32 and date32, and so on. A decimal128 takes two longs, the low one first.
   *
   * @param valid false for each null row; null if there is none
   */
  public static ColumnVector fromArray(
      Context context, DataType type, Object values, boolean[] valid) {
    requireStoredAs(type.id(), values.getClass().getComponentType());
    int length = Array.getLength(values);
    if (length % elementsPerRow(type.id()) != 0) {
      throw new ColonnadeException.InvalidArgument("a decimal128 takes two longs");
    }
    int rows = length / elementsPerRow(type.id());
    Object stored = values instanceof boolean[] flags ? pack(flags, rows) : values;
    byte[] validity = pack(valid, rows);
    return type.asNative(
        nativeType ->
            context.makeColumn(
                () -> Native.fromHost(context.address, nativeType, rows, stored, validity)));
  }

  /**
   * A list column, which shares the memory of {@code elements}. Row i has elements {@code
   * offsets[i]} to {@code offsets[i + 1] - 1}. {@code valid} is as in {@link #fromArray}.
   */
  public static ColumnVector ofLists(
      Context context, int[] offsets, ColumnVector elements, boolean[] valid) {
    if (offsets.length == 0) {
      throw new ColonnadeException.InvalidArgument("n lists have n + 1 offsets");
    }
    try (Table child = Table.of(List.of("item"), elements);
        ColumnVector bounds = ofInts(context, offsets)) {
      return assemble(context, offsets.length - 1, valid, bounds, child);
    }
  }

  /** A struct column, which shares the memory of {@code fields}. */
  public static ColumnVector ofStructs(Context context, Table fields, boolean[] valid) {
    return assemble(context, fields.rowCount(), valid, null, fields);
  }

  /**
   * Imports through the Arrow C Data Interface, given the addresses of the two structs. The array
   * is taken over, also if the engine refuses it. The schema is only read.
   */
  public static ColumnVector importArrow(Context context, long schema, long array) {
    return context.makeColumn(() -> Native.importColumn(context.address, schema, array));
  }

  /** Each row is appended as soon as it is encoded, so that its array dies young. */
  private static <T> ColumnVector ofBytes(
      Context context, boolean text, T[] rows, Function<T, byte[]> encode) {
    int[] offsets = new int[rows.length + 1];
    boolean[] valid = new boolean[rows.length];
    byte[] joined = {};
    int size = 0;
    for (int i = 0; i < rows.length; i++) {
      T row = rows[i];
      valid[i] = row != null;
      if (valid[i]) {
        byte[] bytes = encode.apply(row);
        if (bytes.length > joined.length - size) {
          joined = grown(joined, (long) size + bytes.length);
        }
        System.arraycopy(bytes, 0, joined, size, bytes.length);
        size += bytes.length;
      }
      offsets[i + 1] = size;
    }
    byte[] all = joined;
    return context.makeColumn(
        () -> Native.fromBytes(context.address, text, Native.pack(valid), offsets, all));
  }

  private static byte[] grown(byte[] bytes, long least) {
    if (least > LONGEST_ARRAY) {
      throw new ColonnadeException.NotSupported("the rows are past 2 GB: use Arrow");
    }
    return Arrays.copyOf(bytes, (int) Math.min(2 * least, LONGEST_ARRAY));
  }

  /** A list column, or without {@code offsets} a struct column. */
  private static ColumnVector assemble(
      Context context, long rows, boolean[] valid, ColumnVector offsets, Table children) {
    byte[] bits = pack(valid, rows);
    try (ColumnVector mask =
        bits == null ? null : fromArray(context, DataType.of(TypeId.UINT8), bits, null)) {
      Supplier<long[]> call =
          () ->
              Native.assemble(
                  context.address, rows, addressOf(mask), addressOf(offsets), children.address);
      return context.makeColumn(() -> using(call, children));
    }
  }

  private static long addressOf(Handle optional) {
    return optional == null ? 0 : optional.address;
  }

  private static int elementsPerRow(TypeId id) {
    return id == TypeId.DECIMAL128 ? 2 : 1;
  }

  private static Class<?> storage(TypeId id) {
    return switch (id.width) {
      case 0 -> id == TypeId.BOOL ? boolean.class : null;
      case Byte.BYTES -> byte.class;
      case Short.BYTES -> short.class;
      case Integer.BYTES -> id.isFloat() ? float.class : int.class;
      default -> id.isFloat() ? double.class : long.class;
    };
  }

  private static void requireStoredAs(TypeId id, Class<?> element) {
    if (element == null || storage(id) != element) {
      throw new ColonnadeException.TypeError(id + " is not stored as an array of " + element);
    }
  }

  private static byte[] pack(boolean[] flags, long rows) {
    if (flags == null) {
      return null;
    }
    if (flags.length != rows) {
      throw new ColonnadeException.InvalidArgument(flags.length + " flags for " + rows + " rows");
    }
    return Native.pack(flags);
  }

  /** The kind of type, which is free to ask. */
  public TypeId typeId() {
    requireOpen();
    return node.typeId();
  }

  /** The whole type. */
  public DataType type() {
    return using(() -> DataType.at(Native.columnType(address)), this);
  }

  /** The number of null rows. For a dictionary, of null indices. */
  public long nullCount() {
    requireOpen();
    return node.nullCount();
  }

  /** The number of {@link #child children}. */
  public int childCount() {
    requireOpen();
    return node.childCount();
  }

  /**
   * Lends a child as it is stored, until this column is closed: a struct's field without the
   * struct's own nulls, all of a list's elements, or a dictionary's keys.
   */
  public ColumnVector child(int index) {
    requireOpen();
    return new ColumnVector(this, node.child(index));
  }

  /** A handle of your own on the same memory, which outlives this one and whatever lent it. */
  public ColumnVector retain() {
    return makeColumn(() -> Native.retainColumn(context, address), this);
  }

  /**
   * Copies the values to the primitive array that stores them, as in {@link #fromArray}. A null
   * row has an unspecified value.
   */
  public <T> T toArray(Class<T> arrayClass) {
    TypeId id = typeId();
    requireStoredAs(id, arrayClass.getComponentType());
    if (id == TypeId.BOOL) {
      return arrayClass.cast(readBits(true));
    }
    Object values = Array.newInstance(storage(id), arrayLength(elementsPerRow(id)));
    use(() -> Native.toHost(context, address, values, null));
    return arrayClass.cast(values);
  }

  /** False for each null row. */
  public boolean[] validity() {
    return readBits(false);
  }

  private boolean[] readBits(boolean ofValues) {
    boolean[] flags = new boolean[arrayLength(1)];
    byte[] bits = new byte[flags.length / 8 + 1];
    use(() -> Native.toHost(context, address, ofValues ? bits : null, ofValues ? null : bits));
    Native.unpack(bits, flags);
    return flags;
  }

  private int arrayLength(int perRow) {
    if (rowCount() > Integer.MAX_VALUE / perRow) {
      throw new ColonnadeException.NotSupported(rowCount() + " rows do not fit an array");
    }
    return (int) rowCount() * perRow;
  }

  /**
   * Copies the rows of any type as objects: null, a boxed number, BigDecimal, String, {@code
   * byte[]}, or a List of a list's elements, a struct's fields or a map's entries. An unsigned
   * number takes a wider class, and a date or time is its stored count.
   */
  public List<Object> toList() {
    try (ArrowStructs host = new ArrowStructs()) {
      int rows = arrayLength(1);
      exportArrow(host.schema(), host.array());
      return new HostArray(type(), host.schema(), host.array()).rows(0, rows);
    }
  }

  /** One row of a column that is not nested. */
  public Scalar get(long row) {
    return using(() -> Native.get(context, address, row), this);
  }

  /** Fills in the ArrowSchema and ArrowArray at these addresses, with host memory. */
  public void exportArrow(long schema, long array) {
    use(() -> Native.exportColumn(context, address, schema, array));
  }

  /** Aggregates the whole column. */
  public Scalar reduce(Aggregate op) {
    return using(() -> Native.reduceColumn(context, address, op.ordinal()), this);
  }

  /** Whether any row equals {@code needle}. A null matches nothing. */
  public boolean contains(Scalar needle) {
    return needle.asNative(
        scalar -> using(() -> Native.containsScalar(context, address, scalar), this));
  }

  /** For each of {@code needles}, whether any row equals it. A null matches nothing. */
  public ColumnVector contains(ColumnVector needles) {
    return makeColumn(
        () -> Native.containsColumn(context, address, needles.address), this, needles);
  }

  /** Replaces every occurrence of {@code target} in each string. */
  public ColumnVector replace(String target, String replacement) {
    return replace(target, replacement, -1);
  }

  /** Replaces each string's first {@code limit} occurrences, or all if that is negative. */
  public ColumnVector replace(String target, String replacement, long limit) {
    byte[] from = Utf8.encode(target);
    byte[] to = Utf8.encode(replacement);
    return makeColumn(() -> Native.replace(context, address, from, to, limit), this);
  }
}
