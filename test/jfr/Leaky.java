import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Leaks through Registry.open, and less through LISTENERS. With an argument, it then waits. */
public class Leaky {
  static final Registry REGISTRY = new Registry();
  static final List<long[]> LISTENERS = new ArrayList<>();
  static volatile int[] scratch;

  static class Registry {
    final Map<Integer, Session> open = new HashMap<>();
  }

  static class Session {
    final byte[] data = new byte[8192];
  }

  static void churn() {
    for (int i = 0; i < 8; i++) scratch = new int[1024];
    scratch = null;
  }

  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < 2000; i++) {
      REGISTRY.open.put(i, new Session());
      if (i % 4 == 0) LISTENERS.add(new long[1024]);
      churn();
      if (i % 4 == 0) Thread.sleep(1);
    }
    System.gc();
    System.out.println("done");
    if (arguments.length > 0) System.in.read();
  }
}
