package colonnade;

/** They skip nulls, and give null where there is no value; counts give 0. */
public enum Aggregate {
  SUM,
  PRODUCT,
  SUM_OF_SQUARES,
  MEAN,
  VAR,
  STD,
  MIN,
  MAX,
  COUNT,
  SIZE,
  ANY,
  ALL,
  FIRST,
  LAST,
  ARGMIN,
  ARGMAX,
  MEDIAN;

  /** An aggregate of one column of a table. */
  public record Request(Aggregate op, int column) {}

  /** Requests this aggregate of a column. */
  public Request of(int column) {
    return new Request(this, column);
  }
}
