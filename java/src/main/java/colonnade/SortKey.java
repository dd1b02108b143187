package colonnade;

/** A column to sort by. NaN is the greatest float. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
  /** With nulls last. */
  public static SortKey ascending(int column) {
    return new SortKey(column, false, false);
  }

  /** With nulls last. */
  public static SortKey descending(int column) {
    return new SortKey(column, true, false);
  }

  long flags() {
    return (descending ? 1 : 0) | (nullsFirst ? 2 : 0);
  }
}
