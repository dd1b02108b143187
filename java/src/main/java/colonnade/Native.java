package colonnade;

import java.nio.ByteBuffer;

/**
 * The C API. Handles are addresses, which the caller keeps alive. New tables and columns come back
 * as the words of {@link Node}s, the results first. A failure throws {@link ColonnadeException}.
 */
final class Native {
  static {
    NativeLibrary.load();
  }

  private Native() {}

  // handles.c

  static native long createContext(byte[] device, long memoryLimit, int threads);

  static native void releaseContext(long context);

  static native long[] contextTexts(long context);

  static native long[] counters(long context);

  static native void trim(long context);

  static native long createType(int id, int precision, int scale, int unit, byte[] zone);

  static native void releaseType(long type);

  /** Id, precision, scale, unit, zone, list size and index, then each child's name and type. */
  static native long[] describeType(long type);

  static native long columnType(long column);

  static native long[] retainColumn(long context, long column);

  static native void releaseColumn(long column);

  static native long[] createTable(long context, long[] columns, byte[] terminatedNames);

  static native long[] names(long table);

  static native void releaseTable(long table);

  // transfers.c

  static native byte[] bytesAt(long address);

  static native ByteBuffer view(long address, long bytes);

  static native void free(long address);

  static native long createScalar(long type, boolean valid, long low, long high, byte[] bytes);

  static native Scalar get(long context, long column, long row);

  static native long[] fromHost(long context, long type, long rows, Object values, byte[] valid);

  static native long[] fromBytes(
      long context, boolean text, byte[] valid, int[] offsets, byte[] bytes);

  static native byte[] pack(boolean[] flags);

  static native void unpack(byte[] bits, boolean[] flags);

  static native void toHost(long context, long column, Object values, byte[] valid);

  static native long createArrowStructs();

  static native void releaseArrowStructs(long structs);

  static native long[] importColumn(long context, long schema, long array);

  static native long[] importTable(long context, long schema, long array);

  static native void exportColumn(long context, long column, long schema, long array);

  static native void exportTable(long context, long table, long schema, long array);

  // assemble.c

  static native long[] assemble(long context, long rows, long mask, long offsets, long children);

  // operations.c

  static native long[] select(long context, long table, long[] columns);

  static native long[] concatenate(long context, long[] tables);

  static native long[] explode(
      long context, long table, int column, boolean outer, boolean positions);

  static native long[] split(long context, long table, long[] cuts);

  static native long[] filter(long context, long table, long mask);

  static native long[] gather(long context, long table, long map);

  static native long[] join(long context, long left, long right, int kind, boolean nullsMatch);

  static native long[] membership(
      long context, long left, long right, boolean anti, boolean nullsMatch);

  static native long[] containsRows(long context, long haystack, long needles, boolean nullsMatch);

  static native long[] containsColumn(long context, long haystack, long needles);

  static native boolean containsScalar(long context, long haystack, long needle);

  static native long[] groupBy(long context, long keys, long values, long[] requests, int order);

  static native Scalar[] reduce(long context, long table, long[] requests);

  static native Scalar reduceColumn(long context, long column, int op);

  /** Gives the sorted table, or the row numbers if {@code table} is 0. */
  static native long[] sort(long context, long table, long keys, long[] flags);

  static native long[] hashPartition(long context, long table, long keys, int parts);

  static native long[] replace(
      long context, long column, byte[] target, byte[] replacement, long limit);
}
