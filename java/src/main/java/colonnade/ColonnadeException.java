package colonnade;

/** A failure in the engine. The inputs and the context stay usable. */
@SuppressWarnings("serial")
public class ColonnadeException extends RuntimeException {
  private ColonnadeException(String message) {
    super(message);
  }

  /** Called from native code, with a {@code cln_status}. */
  static ColonnadeException of(int status, byte[] utf8) {
    String message = Utf8.decode(utf8);
    return switch (status) {
      case 1 -> new InvalidArgument(message);
      case 2 -> new TypeError(message);
      case 3 -> new OutOfRange(message);
      case 4 -> new Overflow(message);
      case 5 -> new InvalidData(message);
      case 6 -> new NotSupported(message);
      case 7 -> new OutOfMemory(message);
      case 8 -> new NoDevice(message);
      case 9 -> new DeviceError(message);
      default -> new ColonnadeException(message);
    };
  }

  /** Mismatched lengths, or a column on another device. */
  public static final class InvalidArgument extends ColonnadeException {
    InvalidArgument(String message) {
      super(message);
    }
  }

  /** The operation has no meaning for this type. */
  public static final class TypeError extends ColonnadeException {
    TypeError(String message) {
      super(message);
    }
  }

  /** A row or column number that does not exist. */
  public static final class OutOfRange extends ColonnadeException {
    OutOfRange(String message) {
      super(message);
    }
  }

  /** A result that does not fit its type. */
  public static final class Overflow extends ColonnadeException {
    Overflow(String message) {
      super(message);
    }
  }

  /** Malformed Arrow input, or text that does not parse. */
  public static final class InvalidData extends ColonnadeException {
    InvalidData(String message) {
      super(message);
    }
  }

  /** An Arrow type that Colonnade lacks, or input past a stated limit. */
  public static final class NotSupported extends ColonnadeException {
    NotSupported(String message) {
      super(message);
    }
  }

  /** On the host, on the device, or under the context's limit. */
  public static final class OutOfMemory extends ColonnadeException {
    OutOfMemory(String message) {
      super(message);
    }
  }

  /** The GPU that was asked for cannot be used. */
  public static final class NoDevice extends ColonnadeException {
    NoDevice(String message) {
      super(message);
    }
  }

  /** CUDA reported a failure. */
  public static final class DeviceError extends ColonnadeException {
    DeviceError(String message) {
      super(message);
    }
  }
}
