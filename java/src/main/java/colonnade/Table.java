package colonnade;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Immutable, named columns of one length. Operations run in the context that made the table. */
public final class Table extends Data {
  /** Which rows without a match a join keeps. In the order of {@code cln_join_kind}. */
  public enum Join {
    INNER,
    LEFT,
    RIGHT,
    FULL
  }

  /** Whether a null key matches a null key. */
  public enum Nulls {
    DIFFER,
    MATCH
  }

  /** The order of groups. In the order of {@code cln_group_order}. */
  public enum GroupOrder {
    ANY,
    BY_KEY,
    FIRST_SEEN
  }

  Table(long context, Node node) {
    super(context, node, Native::releaseTable);
  }

  /** Shares the memory of one or more columns, which are still yours to close. */
  public static Table of(ColumnVector... columns) {
    return of(Collections.nCopies(columns.length, ""), columns);
  }

  /** The same, with a name for each column. */
  public static Table of(List<String> names, ColumnVector... columns) {
    ColumnVector[] held = columns.clone();
    List<String> texts = List.copyOf(names);
    if (held.length == 0 || texts.size() != held.length) {
      throw new ColonnadeException.InvalidArgument("a table needs columns, and a name for each");
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    texts.forEach(name -> joined.writeBytes(Utf8.terminated(name)));
    return held[0].makeTable(
        () -> Native.createTable(held[0].context, addresses(held), joined.toByteArray()), held);
  }

  /** Imports a struct array without nulls, as {@link ColumnVector#importArrow} does a column. */
  public static Table importArrow(Context context, long schema, long array) {
    return context.makeTable(() -> Native.importTable(context.address, schema, array));
  }

  /** One or more tables with equal types, end to end. */
  public static Table concatenate(Table... tables) {
    Table[] held = tables.clone();
    if (held.length == 0) {
      throw new ColonnadeException.InvalidArgument("there is no table to concatenate");
    }
    return held[0].makeTable(() -> Native.concatenate(held[0].context, addresses(held)), held);
  }

  private static long[] addresses(Handle[] handles) {
    long[] addresses = new long[handles.length];
    Arrays.setAll(addresses, i -> handles[i].address);
    return addresses;
  }

  /** Fills in the ArrowSchema and ArrowArray at these addresses, as a struct in host memory. */
  public void exportArrow(long schema, long array) {
    use(() -> Native.exportTable(context, address, schema, array));
  }

  /** The number of columns. */
  public int columnCount() {
    requireOpen();
    return node.childCount();
  }

  /** Lends a column until this table is closed. {@link ColumnVector#retain} keeps it longer. */
  public ColumnVector column(int index) {
    requireOpen();
    return new ColumnVector(this, node.child(index));
  }

  /** The columns' names. */
  public List<String> names() {
    return using(() -> LongStream.of(Native.names(address)).mapToObj(Utf8::at).toList(), this);
  }

  /** The chosen columns, sharing their memory. */
  public Table select(int... columns) {
    long[] indices = new long[columns.length];
    Arrays.setAll(indices, i -> columns[i]);
    return makeTable(() -> Native.select(context, address, indices), this);
  }

  /** One row for each element of a list or map column, in order. */
  public Table explode(int column) {
    return explode(column, false, false);
  }

  private Table explode(int column, boolean outer, boolean positions) {
    return makeTable(() -> Native.explode(context, address, column, outer, positions), this);
  }

  /** As {@link #explode}, but a null or empty list gives one null row. */
  public Table explodeOuter(int column) {
    return explode(column, true, false);
  }

  /** As {@link #explode}, with an int64 "pos" before the elements: each one's place in its list. */
  public Table explodePosition(int column) {
    return explode(column, false, true);
  }

  /** Both {@link #explodeOuter} and {@link #explodePosition}. */
  public Table explodeOuterPosition(int column) {
    return explode(column, true, true);
  }

  /** Cuts before each of the ascending row numbers. The parts share this table's memory. */
  public List<Table> split(long... cuts) {
    return makeTables(cuts.length + 1, () -> Native.split(context, address, cuts), this);
  }

  private List<Table> makeTables(int count, Supplier<long[]> call, Handle... inputs) {
    long[] words = using(call, inputs);
    Table[] tables = new Table[count];
    Arrays.setAll(tables, i -> new Table(context, new Node(words, i)));
    return List.of(tables);
  }

  /** The rows where the bool {@code mask} is true. */
  public Table filter(ColumnVector mask) {
    return makeTable(() -> Native.filter(context, address, mask.address), this, mask);
  }

  /** Row i of the result is row {@code map[i]}, or a null row where that is null. */
  public Table gather(ColumnVector map) {
    return makeTable(() -> Native.gather(context, address, map.address), this, map);
  }

  /**
   * Joins two tables of keys. The result has two columns of row numbers, into this table and into
   * {@code right}, for {@link #gather}. A row without a match is paired with null. The order of the
   * pairs is unspecified.
   */
  public Table join(Table right, Join kind, Nulls nulls) {
    return makeTable(
        () -> Native.join(context, address, right.address, kind.ordinal(), match(nulls)),
        this,
        right);
  }

  /** The ascending numbers of the rows of keys that have a match in {@code right}. */
  public ColumnVector semiJoin(Table right, Nulls nulls) {
    return membership(right, false, nulls);
  }

  /** The ascending numbers of the rows of keys that have no match in {@code right}. */
  public ColumnVector antiJoin(Table right, Nulls nulls) {
    return membership(right, true, nulls);
  }

  private ColumnVector membership(Table right, boolean anti, Nulls nulls) {
    return makeColumn(
        () -> Native.membership(context, address, right.address, anti, match(nulls)), this, right);
  }

  /** For each row of {@code needles}, whether this table has it. */
  public ColumnVector contains(Table needles, Nulls nulls) {
    return makeColumn(
        () -> Native.containsRows(context, address, needles.address, match(nulls)), this, needles);
  }

  private static boolean match(Nulls nulls) {
    return nulls.equals(Nulls.MATCH);
  }

  /** One row for each group: its keys, then a column for each request. Null is a key too. */
  public Table groupBy(int[] keyColumns, GroupOrder order, Aggregate.Request... requests) {
    try (Table keys = select(keyColumns)) {
      return makeTable(
          () -> Native.groupBy(context, keys.address, address, encode(requests), order.ordinal()),
          this,
          keys);
    }
  }

  /** Aggregates whole columns, all in one launch. */
  public List<Scalar> reduce(Aggregate.Request... requests) {
    return List.of(using(() -> Native.reduce(context, address, encode(requests)), this));
  }

  private static long[] encode(Aggregate.Request[] requests) {
    long[] pairs = new long[2 * requests.length];
    for (int i = 0; i < requests.length; i++) {
      pairs[2 * i] = requests[i].column();
      pairs[2 * i + 1] = requests[i].op().ordinal();
    }
    return pairs;
  }

  /** The rows in stable sorted order. */
  public Table sort(SortKey... keys) {
    return new Table(context, sorted(keys, true));
  }

  /** The row numbers in stable sorted order. */
  public ColumnVector sortedOrder(SortKey... keys) {
    return new ColumnVector(context, sorted(keys, false));
  }

  private Node sorted(SortKey[] sortKeys, boolean moveRows) {
    int[] columns = new int[sortKeys.length];
    long[] flags = new long[sortKeys.length];
    Arrays.setAll(columns, i -> sortKeys[i].column());
    Arrays.setAll(flags, i -> sortKeys[i].flags());
    try (Table keys = select(columns)) {
      long moved = moveRows ? address : 0;
      return new Node(using(() -> Native.sort(context, moved, keys.address, flags), this, keys), 0);
    }
  }

  /** Divides the rows by the hash of their keys. Each part keeps its rows' order. */
  public List<Table> hashPartition(int parts, int... keyColumns) {
    try (Table keys = select(keyColumns)) {
      return makeTables(
          parts, () -> Native.hashPartition(context, address, keys.address, parts), this, keys);
    }
  }
}
