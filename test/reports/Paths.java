import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.*;

/** Holds one object of each small class in its own way, and dumps the heap to args[0]. */
public class Paths {
    static class InList {}
    static class InSet {}
    static class InQueue {}
    static class AsKey {}
    static class AsValue {}
    static class AsPairKey {}
    static class AsPairValue {}
    static class Nested {}
    static class Wrapped {}
    static class InRow {}
    static class Softly {}
    static class PerThread {}
    static class Local {}
    static class Beside {}
    static class Ordering implements Comparator<Object> {
        public int compare(Object a, Object b) { return 0; }
    }
    static class OwnMap extends HashMap<String, String> {
        final Object listener = new Beside();
    }
    public static class Plugin {
        static final Object STATE = new Plugin[1][1];
    }
    public static class Stray {
        static final Object STATE = new int[1];
    }

    static class Shared {
        final byte[] data = new byte[10_000];
    }
    static class First {
        static final List<Object> ALL = new ArrayList<>();
    }
    static class Second {
        static final List<Object> ALL = new ArrayList<>();
    }

    static final Queue<Object> WAITING = new LinkedBlockingQueue<>();
    static final List<Object> LIST = new LinkedList<>(List.of("a", new InList(), "b"));
    static final Set<Object> SET = new HashSet<>(List.of(new InSet()));
    static final Queue<Object> QUEUE = new ConcurrentLinkedQueue<>(List.of("a", "b", new InQueue()));
    static final Map<Object, Object> MAP = new LinkedHashMap<>(Map.of(new AsKey(), new AsValue()));
    static final Map<Object, Object> PAIRS = new IdentityHashMap<>(Map.of(new AsPairKey(), new AsPairValue()));
    static final Map<String, Object> NESTED = new ConcurrentHashMap<>(Map.of("a", List.of(Map.of("b", new Nested()))));
    static final Object WRAPPED = Collections.unmodifiableMap(new TreeMap<>(Map.of("a", new Wrapped())));
    static final List<Object[]> ROWS = new ArrayList<>();
    static final Object SOFT = new HashMap<>(Map.of("a", new SoftReference<>(new Softly())));
    static final Object SORTED = new TreeMap<>(new Ordering());
    static final Object OWN = new OwnMap();
    static final ThreadLocal<Object> CURRENT = new ThreadLocal<>();
    static final Map<Integer, byte[]> BIG = new HashMap<>();
    static Object oldLoader, stray;

    public static void main(String[] args) throws Exception {
        ROWS.add(new Object[] {new InRow()});
        CURRENT.set(new PerThread());
        for (int i = 0; i < 1000; i++)
            BIG.put(i, new byte[4096]);
        for (int i = 0; i < 100; i++) {
            WAITING.add(new byte[5000]);
            First.ALL.add(new Shared());
        }
        Second.ALL.addAll(First.ALL);
        URL[] here = {Paths.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(here, null)) {
            Class.forName("Paths$Plugin", true, loader);
            oldLoader = loader;
        }
        stray = Class.forName("Paths$Stray", true, new URLClassLoader(here, null)).getConstructor().newInstance();
        // These have no dominator, and the others have the loader's list of classes. Their paths are the same.
        Object alsoLocal = First.ALL.subList(0, 40).toArray();
        for (int i = 0; i < 20; i++)
            alsoLocal = new java.util.concurrent.atomic.AtomicReference<>(alsoLocal);
        List<Object> local = new ArrayList<>(List.of(new Local()));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
        java.lang.ref.Reference.reachabilityFence(local);
        java.lang.ref.Reference.reachabilityFence(alsoLocal);
    }
}
