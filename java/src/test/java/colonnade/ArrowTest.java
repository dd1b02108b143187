package colonnade;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reads and edits the structs word by word, as the C Data Interface lays them out. */
class ArrowTest extends Fixture {
  private ArrowStructs exported(ColumnVector column) {
    ArrowStructs structs = keep(new ArrowStructs());
    column.exportArrow(structs.schema(), structs.array());
    return structs;
  }

  private static void setWord(long struct, int index, long value) {
    HostArray.view(struct + 8L * index, 8).putLong(value);
  }

  /** Imports under another format, which the exported schema never sees. */
  private ColumnVector importAs(String format, ArrowStructs structs) {
    long text = keep(new ArrowStructs()).schema();
    HostArray.view(text, 32).put(Utf8.terminated(format));
    long original = HostArray.word(structs.schema(), 0);
    setWord(structs.schema(), 0, text);
    try {
      return keep(ColumnVector.importArrow(context, structs.schema(), structs.array()));
    } finally {
      setWord(structs.schema(), 0, original);
    }
  }

  @Test
  void anExportFollowsTheInterface() {
    ArrowStructs structs = exported(strings("😀", null, "\0"));
    assertEquals("u", Utf8.at(HostArray.word(structs.schema(), 0)));
    assertEquals(3, HostArray.word(structs.array(), 0));
    assertEquals(1, HostArray.word(structs.array(), 1));
    long buffers = HostArray.word(structs.array(), 5);
    assertEquals(0b101, HostArray.view(HostArray.word(buffers, 0), 1).get() & 7);
    assertEquals(5, HostArray.view(HostArray.word(buffers, 1), 16).getInt(12));
    assertEquals(0x80989FF0, HostArray.view(HostArray.word(buffers, 2), 4).getInt());
  }

  @Test
  void aTableMovesToAnotherContext() {
    Table table =
        keep(Table.of(List.of("n", "l"), ints(1, null), lists(strings("a", "b"), null, 0, 0, 2)));
    ArrowStructs structs = keep(new ArrowStructs());
    table.exportArrow(structs.schema(), structs.array());
    Table moved = Table.importArrow(keep(new Context("cpu")), structs.schema(), structs.array());
    assertEquals(0, HostArray.word(structs.array(), 8), "the array is marked as taken over");
    assertEquals(rows(table), rows(moved));
    assertEquals(List.of("n", "l"), moved.names());
  }

  @Test
  void mapsAndFixedListsAreRead() {
    ColumnVector entries = lists(structs(null, strings("a", "b"), ints(1, 2)), null, 0, 2, 2);
    assertEquals(
        list(list(Map.entry("a", 1), Map.entry("b", 2)), list()),
        importAs("+m", exported(entries)).toList());
    ArrowStructs pairs = exported(lists(ints(1, 2, 3, null), null, 0, 2, 4));
    setWord(pairs.array(), 3, 1);
    assertEquals(list(list(1, 2), list(3, null)), importAs("+w:2", pairs).toList());
  }

  @Test
  void dictionariesAreRead() {
    ArrowStructs indices = exported(ints(1, null, 0, 1));
    ArrowStructs keys = exported(strings("x", "y"));
    setWord(indices.schema(), 6, keys.schema());
    setWord(indices.array(), 7, keys.array());
    ColumnVector column = importAs("i", indices);
    setWord(indices.schema(), 6, 0);
    assertEquals(TypeId.INT32, column.type().index());
    assertEquals(list("y", null, "x", "y"), column.toList());
    column.close();
  }

  @Test
  void badInputIsRefusedByName() {
    ArrowStructs structs = exported(ints(1));
    Exception error =
        assertThrows(ColonnadeException.NotSupported.class, () -> importAs("e", structs));
    assertTrue(error.getMessage().contains("float16"), error.getMessage());
    assertThrows(ColonnadeException.InvalidArgument.class, () -> importAs("i", structs));
    assertThrows(ColonnadeException.class, () -> ColumnVector.importArrow(context, 0, 0));
    assertThrows(ColonnadeException.InvalidArgument.class, () -> ints(1).exportArrow(0, 0));
  }
}
