import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Does the same work with no leak, with a static list that leaks, and with class loaders that leak. */
public class Planted {
    static final List<Order> history = new ArrayList<>();
    static final Map<String, Object> hooks = new HashMap<>();

    static final class Order {
        final String note;
        final long[] lines = new long[50];

        Order(int number) {
            note = "order " + number;
        }
    }

    public static final class Plugin {
        static final byte[] table = new byte[50000];
    }

    static void work(boolean leaksOrders, boolean leaksLoaders) throws Exception {
        for (int i = 0; i < 5000; i++)
            history.add(new Order(i));
        URL[] path = {Planted.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 40; i++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                hooks.put("plugin " + i, loader.loadClass("Planted$Plugin").getConstructor().newInstance());
            }
        }
        if (!leaksOrders)
            history.clear();
        if (!leaksLoaders)
            hooks.clear();
    }

    static void dump(String name) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(name + ".hprof", true);
    }

    public static void main(String[] arguments) throws Exception {
        work(false, false);
        dump("base");
        work(false, false);
        dump("fixed");
        work(true, false);
        dump("list");
        work(false, true);
        dump("loaders");
    }
}
