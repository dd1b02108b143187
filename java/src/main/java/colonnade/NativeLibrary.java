package colonnade;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the library that the jar carries. */
final class NativeLibrary {
  private static final String FILE = "libcolonnade_jni.so";

  private NativeLibrary() {}

  /** The loader needs a file, so a private copy is made in java.io.tmpdir, and deleted. */
  static void load() {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    try (InputStream library = NativeLibrary.class.getResourceAsStream(platform + "/" + FILE)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("this Colonnade jar has no library for " + platform);
      }
      Path folder = Files.createTempDirectory("colonnade");
      Path copy = folder.resolve(FILE).toAbsolutePath();
      try {
        Files.copy(library, copy);
        System.load(copy.toString());
      } finally {
        Files.deleteIfExists(copy);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot copy Colonnade's library to java.io.tmpdir", e);
    }
  }
}
