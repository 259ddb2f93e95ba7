import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Deploys an application four times. Its arguments are its classes' folder, the dump, and how it behaves. */
public class Redeploy {
  static final List<Object> LISTENERS = new ArrayList<>(), TENANTS = new ArrayList<>();
  static Object current;

  public static class App implements BiConsumer<String, List<Object>> {
    static final byte[] CACHE = new byte[1 << 20];
    static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();

    static class Context {}

    @Override public void accept(String mode, List<Object> listeners) {
      if (mode.contains("local")) {
        CONTEXT.set(new Context());
      }
      if (mode.contains("registry")) {
        listeners.add(this);
      }
    }
  }

  @SuppressWarnings("unchecked")
  static void deploy(String folder, String mode) throws Exception {
    if (current != null && mode.contains("close")) {
      ((URLClassLoader) current.getClass().getClassLoader()).close();
    }
    ClassLoader loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, null);
    Object app = loader.loadClass("Redeploy$App").getConstructor().newInstance();
    ((BiConsumer<String, List<Object>>) app).accept(mode, LISTENERS);
    if (mode.contains("tenants")) {
      TENANTS.add(app);
    } else {
      current = app;
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 4; i++) {
      deploy(args[0], args[2]);
    }
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
  }
}
