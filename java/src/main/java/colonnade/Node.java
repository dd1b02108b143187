package colonnade;

import java.util.Objects;

/**
 * A table or column in a result. One native call describes a whole result as an array of nodes, so
 * walking it needs no other. The layout is that of {@code results.c}.
 */
record Node(long[] words, int index) {
  private static final int ADDRESS = 0;
  private static final int TYPE_ID = 1;
  private static final int ROWS = 2;
  private static final int NULL_COUNT = 3;
  private static final int CHILD_COUNT = 4;
  private static final int FIRST_CHILD = 5;
  private static final int WORDS = 6;

  private long word(int field) {
    return words[index * WORDS + field];
  }

  long address() {
    return word(ADDRESS);
  }

  TypeId typeId() {
    return TypeId.of(word(TYPE_ID));
  }

  long rows() {
    return word(ROWS);
  }

  long nullCount() {
    return word(NULL_COUNT);
  }

  int childCount() {
    return (int) word(CHILD_COUNT);
  }

  Node child(int child) {
    return new Node(words, (int) word(FIRST_CHILD) + Objects.checkIndex(child, childCount()));
  }
}
