package colonnade;

import java.nio.charset.StandardCharsets;

/** Text crosses as bytes, because JNI's own "modified UTF-8" changes NUL and emoji. */
final class Utf8 {
  private Utf8() {}

  static byte[] encode(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static String decode(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** A name as a C string. Null stays null. */
  static byte[] terminated(String name) {
    if (name != null && name.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a name cannot hold NUL");
    }
    return name == null ? null : encode(name + '\0');
  }

  /** The C string at a native address, or null for address 0. */
  static String at(long address) {
    return address == 0 ? null : decode(Native.bytesAt(address));
  }
}
