package colonnade;

import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** What tables and columns share. An owner also holds a reference to its native context. */
abstract class Data extends Handle {
  final long context;
  final Node node;

  Data(long context, Node node, LongConsumer release) {
    super(
        node.address(),
        () -> {
          release.accept(node.address());
          Native.releaseContext(context);
        });
    this.context = context;
    this.node = node;
  }

  Data(Data lender, Node node) {
    super(node.address(), lender);
    context = lender.context;
    this.node = node;
  }

  /** The number of rows. */
  public long rowCount() {
    requireOpen();
    return node.rows();
  }

  final Table makeTable(Supplier<long[]> call, Handle... inputs) {
    return new Table(context, new Node(using(call, inputs), 0));
  }

  final ColumnVector makeColumn(Supplier<long[]> call, Handle... inputs) {
    return new ColumnVector(context, new Node(using(call, inputs), 0));
  }
}
