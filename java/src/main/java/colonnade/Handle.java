package colonnade;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A native object. It is freed once its owner has closed it and the calls that were using it have
 * returned, so closing never races with use. One that is never closed is freed after it has been
 * garbage collected.
 */
abstract class Handle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  final long address;
  private final Handle lender;
  private final Users users;
  private final Cleaner.Cleanable ownership;
  private volatile boolean closed;

  /** Counts the owner and each running call. */
  private static final class Users {
    private final AtomicInteger count = new AtomicInteger(1);
    private final Runnable free;

    Users(Runnable free) {
      this.free = free;
    }

    boolean enter() {
      return count.getAndUpdate(now -> now == 0 ? 0 : now + 1) != 0;
    }

    void leave() {
      if (count.decrementAndGet() == 0) {
        free.run();
      }
    }
  }

  /** An owner. {@code free} must not refer to the handle. */
  Handle(long address, Runnable free) {
    this.address = address;
    lender = null;
    users = new Users(free);
    ownership = CLEANER.register(this, users::leave);
  }

  /** A part of {@code lender}, which is closed with it. */
  Handle(long address, Handle lender) {
    this.address = address;
    this.lender = lender;
    users = lender.users;
    ownership = null;
  }

  /** Runs {@code call} while none of {@code handles} can be freed. */
  static <T> T using(Supplier<T> call, Handle... handles) {
    Handle[] held = handles.clone();
    int entered = 0;
    try {
      for (; entered < held.length; entered++) {
        if (held[entered].isClosed() || !held[entered].users.enter()) {
          throw closedError(held[entered]);
        }
      }
      return call.get();
    } finally {
      while (entered > 0) {
        held[--entered].users.leave();
      }
      Reference.reachabilityFence(held);
    }
  }

  final void use(Runnable call) {
    using(
        () -> {
          call.run();
          return null;
        },
        this);
  }

  static IllegalStateException closedError(Object closed) {
    return new IllegalStateException("this " + closed.getClass().getSimpleName() + " is closed");
  }

  final void requireOpen() {
    if (isClosed()) {
      throw closedError(this);
    }
  }

  private boolean isClosed() {
    return closed || (lender != null && lender.isClosed());
  }

  /** Later use throws {@link IllegalStateException}. Closing again does nothing. */
  @Override
  public void close() {
    closed = true;
    if (ownership != null) {
      ownership.clean();
    }
  }
}
