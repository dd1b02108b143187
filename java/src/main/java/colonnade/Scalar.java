package colonnade;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.LongFunction;

/** One value of a flat, string or binary type, in host memory. */
public final class Scalar implements AutoCloseable {
  private static final int MOST_DIGITS = 38;

  private final DataType type;
  private final boolean valid;
  /** The two words of {@code cln_scalar}'s value, unless it has bytes. */
  private final long low;
  private final long high;
  private final byte[] bytes;
  private volatile boolean closed;

  private Scalar(DataType type, boolean valid, long low, long high, byte[] bytes) {
    this.type = type;
    this.valid = valid;
    this.low = low;
    this.high = high;
    this.bytes = bytes;
  }

  private Scalar(TypeId id, long word) {
    this(DataType.of(id), true, word, 0, null);
  }

  /** Called from native code. */
  static Scalar fromNative(long type, boolean valid, long low, long high, byte[] bytes) {
    return new Scalar(DataType.at(type), valid, low, high, bytes);
  }

  /** A bool. */
  public static Scalar of(boolean value) {
    return new Scalar(TypeId.BOOL, value ? 1 : 0);
  }

  /** An int32. */
  public static Scalar of(int value) {
    return new Scalar(TypeId.INT32, value);
  }

  /** An int64. */
  public static Scalar of(long value) {
    return new Scalar(TypeId.INT64, value);
  }

  /** A float64. */
  public static Scalar of(double value) {
    return new Scalar(TypeId.FLOAT64, Double.doubleToRawLongBits(value));
  }

  /** A string. */
  public static Scalar of(String value) {
    return new Scalar(DataType.of(TypeId.STRING), true, 0, 0, Utf8.encode(value));
  }

  /** A binary value. */
  public static Scalar of(byte[] value) {
    return new Scalar(DataType.of(TypeId.BINARY), true, 0, 0, value.clone());
  }

  /** A decimal128 with the value's scale. */
  public static Scalar of(BigDecimal value) {
    if (value.precision() > MOST_DIGITS) {
      throw new ColonnadeException.Overflow("a decimal has at most " + MOST_DIGITS + " digits");
    }
    BigInteger digits = value.unscaledValue();
    DataType type = DataType.decimal(TypeId.DECIMAL128, MOST_DIGITS, value.scale());
    return new Scalar(type, true, digits.longValue(), digits.shiftRight(64).longValue(), null);
  }

  /** A value by the integer that stores it: for an integer, date, time, decimal32 or decimal64. */
  public static Scalar ofStored(DataType type, long stored) {
    if (type.id().width == 0 || type.id().width > Long.BYTES || type.id().isFloat()) {
      throw new ColonnadeException.TypeError(type.id() + " is not stored as one integer");
    }
    return new Scalar(type, true, stored, 0, null);
  }

  /** A null. */
  public static Scalar ofNull(DataType type) {
    return new Scalar(type, false, 0, 0, null);
  }

  /** The value's type. */
  public DataType type() {
    requireOpen();
    return type;
  }

  /** The value as {@link ColumnVector#toList} would give it, or null. */
  public Object value() {
    requireOpen();
    if (!valid) {
      return null;
    }
    if (bytes != null) {
      return type.id() == TypeId.STRING ? Utf8.decode(bytes) : bytes.clone();
    }
    return box(type, low, high);
  }

  /** Integers are widened to {@code low}, and floats are the bits of a double. */
  static Object box(DataType type, long low, long high) {
    return switch (type.id()) {
      case BOOL -> (byte) low != 0;
      case INT8 -> (byte) low;
      case INT16 -> (short) low;
      case INT32, UINT8, UINT16, DATE32, TIME32 -> (int) low;
      case UINT64 -> wide(low, 0);
      case FLOAT32 -> (float) Double.longBitsToDouble(low);
      case FLOAT64 -> Double.longBitsToDouble(low);
      case DECIMAL32, DECIMAL64 -> BigDecimal.valueOf(low, type.scale());
      case DECIMAL128 -> new BigDecimal(wide(low, high), type.scale());
      default -> low;
    };
  }

  private static BigInteger wide(long low, long high) {
    long carry = low < 0 ? 1 : 0;
    BigInteger upper = BigInteger.valueOf(high).add(BigInteger.valueOf(carry));
    return upper.shiftLeft(64).add(BigInteger.valueOf(low));
  }

  /** Calls {@code call} with this as a {@code cln_scalar}. */
  <T> T asNative(LongFunction<T> call) {
    return type()
        .asNative(
            nativeType -> {
              long scalar = Native.createScalar(nativeType, valid, low, high, bytes);
              try {
                return call.apply(scalar);
              } finally {
                Native.free(scalar);
              }
            });
  }

  private void requireOpen() {
    if (closed) {
      throw Handle.closedError(this);
    }
  }

  /** Later use throws {@link IllegalStateException}. Closing again does nothing. */
  @Override
  public void close() {
    closed = true;
  }
}
