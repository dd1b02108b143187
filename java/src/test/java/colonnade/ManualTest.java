package colonnade;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  private static String block(String manual, String language) {
    return manual.split("```" + language + "\n")[1].split("```")[0];
  }

  /** In a new JVM, away from the build, with nothing but the jar. */
  @Test
  void theExamplePrintsWhatTheManualSays(@TempDir Path folder) throws Exception {
    String manual = Files.readString(Path.of(System.getProperty("colonnade.manual")));
    Files.writeString(folder.resolve("Orders.java"), block(manual, "java"));
    Files.copy(Path.of(System.getProperty("colonnade.jar")), folder.resolve("colonnade.jar"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process run =
        new ProcessBuilder(java, "-cp", "colonnade.jar", "Orders.java")
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    assertEquals(block(manual, "text"), Utf8.decode(run.getInputStream().readAllBytes()));
    assertEquals(0, run.waitFor());
  }
}
