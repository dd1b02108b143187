package colonnade;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ColumnTest extends Fixture {
  private static final boolean[] SECOND_NULL = {true, false};

  /** {@code stored} has {@code expected} and then a row that is made null. */
  private void assertRoundTrip(DataType type, Object stored, Object expected) {
    ColumnVector column = keep(ColumnVector.fromArray(context, type, stored, SECOND_NULL));
    assertEquals(type, column.type());
    assertEquals(type.id(), column.typeId());
    assertEquals(1, column.nullCount());
    assertArrayEquals(SECOND_NULL, column.validity());
    assertEquals(list(expected, null), column.toList());
    assertEquals(Array.get(stored, 0), Array.get(column.toArray(stored.getClass()), 0));
    assertEquals(expected, column.get(0).value());
    assertEquals(type, column.get(0).type());
    assertNull(column.get(1).value());
    assertTrue(column.contains(column.get(0)));
  }

  @Test
  void numbersCrossBothWays() {
    assertRoundTrip(DataType.of(TypeId.BOOL), new boolean[] {true, true}, true);
    assertRoundTrip(DataType.of(TypeId.INT8), new byte[] {-3, 0}, (byte) -3);
    assertRoundTrip(DataType.of(TypeId.INT16), new short[] {-300, 0}, (short) -300);
    assertRoundTrip(DataType.of(TypeId.INT32), new int[] {-70000, 0}, -70000);
    assertRoundTrip(DataType.of(TypeId.INT64), new long[] {Long.MIN_VALUE, 0}, Long.MIN_VALUE);
    assertRoundTrip(DataType.of(TypeId.UINT8), new byte[] {-1, 0}, 255);
    assertRoundTrip(DataType.of(TypeId.UINT16), new short[] {-1, 0}, 65535);
    assertRoundTrip(DataType.of(TypeId.UINT32), new int[] {-1, 0}, 4294967295L);
    assertRoundTrip(
        DataType.of(TypeId.UINT64), new long[] {-1, 0}, new BigInteger("18446744073709551615"));
    assertRoundTrip(DataType.of(TypeId.FLOAT32), new float[] {0.1f, 0}, 0.1f);
    assertRoundTrip(DataType.of(TypeId.FLOAT64), new double[] {Double.NaN, 0}, Double.NaN);
  }

  @Test
  void decimalsAndTimesCrossBothWays() {
    assertRoundTrip(
        DataType.decimal(TypeId.DECIMAL32, 5, 2), new int[] {-125, 0}, new BigDecimal("-1.25"));
    assertRoundTrip(
        DataType.decimal(TypeId.DECIMAL128, 30, 1),
        new long[] {-1, -2, 0, 0},
        new BigDecimal("-1844674407370955161.7"));
    assertRoundTrip(DataType.of(TypeId.DATE32), new int[] {-1, 0}, -1);
    assertRoundTrip(
        DataType.time(TypeId.TIMESTAMP, DataType.Unit.MICROSECONDS, "Asia/Tokyo"),
        new long[] {5, 0},
        5L);
  }

  @Test
  void textIsRealUtf8() {
    String[] texts = {"a\0b", "😀", null, "", "é😀\0"};
    ColumnVector column = strings(texts);
    assertEquals(list((Object[]) texts), column.toList());
    assertEquals("é😀\0", column.get(4).value());
    assertEquals(list("a🎉b", "😀", null, "", "é😀🎉"), read(column.replace("\0", "🎉")));
    assertEquals(list("a\0b", "\0", null, "", "é\0\0"), read(column.replace("😀", "\0")));
    assertEquals(list("xaa"), read(strings("aaa").replace("a", "x", 1)));
    assertTrue(column.contains(Scalar.of("a\0b")));
    assertFalse(column.contains(Scalar.of("a")));
    assertEquals(List.of("😀", ""), keep(Table.of(List.of("😀", ""), column, column)).names());
  }

  @Test
  void flagsAndTextsOfEveryLengthCrossBothWays() {
    Random random = new Random(1);
    for (int rows = 0; rows < 70; rows++) {
      boolean[] flags = new boolean[rows];
      boolean[] valid = new boolean[rows];
      String[] texts = new String[rows];
      Boolean[] boxed = new Boolean[rows];
      for (int i = 0; i < rows; i++) {
        flags[i] = random.nextBoolean();
        valid[i] = random.nextBoolean();
        texts[i] = valid[i] ? "aé😀".repeat(random.nextInt(rows)) : null;
        boxed[i] = valid[i] ? flags[i] : null;
      }
      ColumnVector column = keep(ColumnVector.ofBooleans(context, flags));
      assertArrayEquals(flags, column.toArray(boolean[].class));
      assertEquals(
          list((Object[]) boxed),
          read(ColumnVector.fromArray(context, DataType.of(TypeId.BOOL), flags, valid)));
      assertEquals(list((Object[]) texts), strings(texts).toList());
      assertArrayEquals(valid, strings(texts).validity());
    }
  }

  @Test
  void bytesCrossUnchanged() {
    byte[] bytes = {0, -1, 7};
    ColumnVector column = keep(ColumnVector.ofBinary(context, bytes, null));
    assertArrayEquals(bytes, (byte[]) column.toList().get(0));
    assertArrayEquals(bytes, (byte[]) column.get(0).value());
    assertTrue(column.contains(Scalar.of(bytes)));
  }

  @Test
  void columnsMayBeEmpty() {
    assertEquals(list(), strings().toList());
    assertEquals(list(""), strings("").toList());
    assertEquals(list(), lists(ints(), null, 0).toList());
    assertArrayEquals(new long[0], keep(ColumnVector.ofLongs(context)).toArray(long[].class));
    assertEquals(0, keep(ColumnVector.ofBooleans(context)).toArray(boolean[].class).length);
  }

  @Test
  void nestedColumnsAreBuiltAndRead() {
    ColumnVector pairs =
        structs(new boolean[] {true, false, true}, ints(1, 2, null), strings("a", "b", "c"));
    ColumnVector column = lists(pairs, new boolean[] {true, false, true, true}, 0, 2, 2, 2, 3);
    List<Object> expected = list(list(list(1, "a"), null), null, list(), list(list(null, "c")));
    assertEquals(expected, column.toList());
    assertEquals(TypeId.STRING, column.child(0).child(1).typeId());
    assertEquals(pairs.type(), column.type().children().get(0).type());
    List<Table> parts = table(column).split(3);
    parts.forEach(this::keep);
    assertEquals(expected.subList(3, 4), parts.get(1).column(0).toList());
  }

  @Test
  void scalarsHoldTheirValues() {
    BigDecimal big = new BigDecimal("-123456789012345678901234567.891");
    assertEquals(big, Scalar.of(big).value());
    assertEquals(true, Scalar.of(true).value());
    assertEquals(2.5, Scalar.of(2.5).value());
    assertEquals(7, Scalar.ofStored(DataType.of(TypeId.DATE32), 7).value());
    ColumnVector column = ints(1, null, 3);
    assertTrue(column.contains(Scalar.of(3L)));
    assertTrue(column.contains(Scalar.of(new BigDecimal("3.00"))));
    assertFalse(column.contains(Scalar.of(2)));
    assertFalse(column.contains(Scalar.ofNull(column.type())));
  }

  @Test
  void arraysThatDoNotFitAreRefused() {
    DataType int64 = DataType.of(TypeId.INT64);
    assertThrows(
        ColonnadeException.TypeError.class,
        () -> ColumnVector.fromArray(context, int64, new int[4], null));
    assertThrows(
        ColonnadeException.TypeError.class,
        () -> ColumnVector.fromArray(context, DataType.of(TypeId.STRING), "text", null));
    assertThrows(
        ColonnadeException.InvalidArgument.class,
        () -> ColumnVector.fromArray(context, int64, new long[99], SECOND_NULL));
    assertThrows(ColonnadeException.TypeError.class, () -> ints(1).toArray(byte[].class));
    assertThrows(ColonnadeException.InvalidData.class, () -> lists(ints(1), null, 0, 2));
    assertThrows(ColonnadeException.InvalidData.class, () -> lists(ints(1, 2), null, 0, 2, 1, 2));
    assertThrows(IllegalArgumentException.class, () -> Table.of(List.of("a\0"), ints(1)));
  }
}
