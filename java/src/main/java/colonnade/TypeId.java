package colonnade;

/** The kinds of type, in the order of {@code cln_type_id}. */
public enum TypeId {
  NULL(0),
  BOOL(0),
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  UINT8(1),
  UINT16(2),
  UINT32(4),
  UINT64(8),
  FLOAT32(4),
  FLOAT64(8),
  DECIMAL32(4),
  DECIMAL64(8),
  DECIMAL128(16),
  DATE32(4),
  DATE64(8),
  TIME32(4),
  TIME64(8),
  TIMESTAMP(8),
  DURATION(8),
  STRING(0),
  BINARY(0),
  LIST(0),
  FIXED_LIST(0),
  STRUCT(0),
  MAP(0),
  DICTIONARY(0);

  private static final TypeId[] ALL = values();

  /** Bytes in a value; 0 unless the type has fixed-width values. */
  final int width;

  TypeId(int width) {
    this.width = width;
  }

  static TypeId of(long number) {
    return ALL[(int) number];
  }

  boolean isFloat() {
    return this == FLOAT32 || this == FLOAT64;
  }

  boolean isUnsigned() {
    return compareTo(UINT8) >= 0 && compareTo(UINT64) <= 0;
  }
}
