import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Dumps its heap to each argument in turn. LEAK grows in every round, and WARM by more, but only once. */
public class Rounds {
  static final Map<Integer, byte[]> LEAK = new HashMap<>();
  static final List<byte[]> WARM = new ArrayList<>();

  public static void main(String[] paths) throws Exception {
    HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    for (int round = 0; round < paths.length; round++) {
      for (int i = 0; i < 1000; i++) LEAK.put(LEAK.size(), new byte[1000]);
      for (int i = 0; round == 1 && i < 4000; i++) WARM.add(new byte[1000]);
      jvm.dumpHeap(paths[round], true);
    }
  }
}
