package colonnade;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Reads the rows of an ArrowArray in host memory as Java objects. */
final class HostArray {
  /** Positions of the struct's fields, in words. */
  private static final int LENGTH = 0;
  private static final int OFFSET = 2;
  private static final int BUFFERS = 5;
  private static final int CHILDREN = 6;
  private static final int DICTIONARY = 7;

  private final DataType type;
  private final long array;
  private final long offset;
  private final List<HostArray> children = new ArrayList<>();
  private ByteBuffer validity;
  private ByteBuffer offsets;
  private ByteBuffer values;
  private int offsetWidth;
  private byte[] scratch = {};

  /** {@code schema} tells the width of the offsets, which is no part of {@code type}. */
  HostArray(DataType type, long schema, long array) {
    this.type = type;
    this.array = array;
    offset = word(array, OFFSET);
    for (int i = 0; i < type.children().size(); i++) {
      DataType child = type.children().get(i).type();
      // The schema has its children and dictionary one word before the array has.
      children.add(new HostArray(child, child(schema, i, 1), child(array, i, 0)));
    }
    if (type.id() != TypeId.NULL) {
      findBuffers(Utf8.at(word(schema, 0)));
    }
  }

  private long child(long struct, int index, int earlier) {
    return type.id() == TypeId.DICTIONARY
        ? word(struct, DICTIONARY - earlier)
        : word(word(struct, CHILDREN - earlier), index);
  }

  private void findBuffers(String format) {
    long end = offset + word(array, LENGTH);
    validity = buffer(0, (end + 7) / 8);
    switch (type.id()) {
      case STRUCT, FIXED_LIST -> values = null;
      case BOOL -> values = buffer(1, (end + 7) / 8);
      case DICTIONARY -> values = buffer(1, end * type.index().width);
      case STRING, BINARY, LIST, MAP -> {
        offsetWidth = List.of("U", "Z", "+L").contains(format) ? Long.BYTES : Integer.BYTES;
        offsets = buffer(1, (end + 1) * offsetWidth);
        values = children.isEmpty() ? buffer(2, offsetAt(end)) : null;
      }
      default -> values = buffer(1, end * type.id().width);
    }
  }

  static ByteBuffer view(long address, long bytes) {
    if (bytes > Integer.MAX_VALUE) {
      throw new ColonnadeException.NotSupported("a buffer is past 2 GB: read the column in parts");
    }
    return Native.view(address, bytes).order(ByteOrder.nativeOrder());
  }

  static long word(long address, int index) {
    return view(address + (long) index * Long.BYTES, Long.BYTES).getLong();
  }

  private ByteBuffer buffer(int index, long bytes) {
    long address = word(word(array, BUFFERS), index);
    return address == 0 ? null : view(address, bytes);
  }

  private long offsetAt(long at) {
    return integer(offsets, offsetWidth, at);
  }

  private static boolean bit(ByteBuffer bits, long at) {
    return (bits.get((int) (at / 8)) >> (at % 8) & 1) != 0;
  }

  private static long integer(ByteBuffer from, int width, long at) {
    int position = (int) at * width;
    return switch (width) {
      case Byte.BYTES -> from.get(position);
      case Short.BYTES -> from.getShort(position);
      case Integer.BYTES -> from.getInt(position);
      default -> from.getLong(position);
    };
  }

  private long integerAt(TypeId id, long at) {
    long value = integer(values, id.width, at);
    return id.isUnsigned() ? value & (-1L >>> (Long.SIZE - 8 * id.width)) : value;
  }

  List<Object> rows(long begin, long end) {
    Object[] rows = new Object[Math.toIntExact(end - begin)];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = row(begin + i);
    }
    return Arrays.asList(rows);
  }

  private Object row(long row) {
    long at = offset + row;
    if (type.id() == TypeId.NULL || (validity != null && !bit(validity, at))) {
      return null;
    }
    return switch (type.id()) {
      case BOOL -> bit(values, at);
      case FLOAT32 -> values.getFloat((int) at * Float.BYTES);
      case DECIMAL128 ->
          Scalar.box(type, integer(values, 8, 2 * at), integer(values, 8, 2 * at + 1));
      case STRING -> text(at);
      case BINARY -> copyBytes(at, new byte[size(at)]);
      case LIST -> children.get(0).rows(offsetAt(at), offsetAt(at + 1));
      case MAP -> entries(children.get(0).rows(offsetAt(at), offsetAt(at + 1)));
      case FIXED_LIST -> children.get(0).rows(at * type.listSize(), (at + 1) * type.listSize());
      case STRUCT -> fields(at);
      case DICTIONARY -> children.get(0).row(integerAt(type.index(), at));
      default -> Scalar.box(type, integerAt(type.id(), at), 0);
    };
  }

  private List<Object> fields(long at) {
    Object[] fields = new Object[children.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = children.get(i).row(at);
    }
    return Arrays.asList(fields);
  }

  private int size(long at) {
    return (int) (offsetAt(at + 1) - offsetAt(at));
  }

  private byte[] copyBytes(long at, byte[] to) {
    if (size(at) > 0) {
      values.get((int) offsetAt(at), to, 0, size(at));
    }
    return to;
  }

  private String text(long at) {
    int size = size(at);
    if (size > scratch.length) {
      scratch = new byte[size];
    }
    return new String(copyBytes(at, scratch), 0, size, StandardCharsets.UTF_8);
  }

  private static List<Map.Entry<Object, Object>> entries(List<Object> pairs) {
    List<Map.Entry<Object, Object>> entries = new ArrayList<>();
    for (Object pair : pairs) {
      List<?> both = (List<?>) pair;
      entries.add(new AbstractMap.SimpleImmutableEntry<>(both.get(0), both.get(1)));
    }
    return entries;
  }
}
