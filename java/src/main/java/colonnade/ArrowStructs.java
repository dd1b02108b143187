package colonnade;

/** Zeroed native room for an ArrowSchema and an ArrowArray. Closing releases what they hold. */
final class ArrowStructs extends Handle {
  private static final int SCHEMA_BYTES = 72;

  ArrowStructs() {
    this(Native.createArrowStructs());
  }

  private ArrowStructs(long address) {
    super(address, () -> Native.releaseArrowStructs(address));
  }

  long schema() {
    return address;
  }

  long array() {
    return address + SCHEMA_BYTES;
  }
}
