import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;

/** Holds objects in the ways that could split a path or blame the wrong holder. */
public class Holders {
    static class Queued {}

    static class Cached {}

    static class Sorted {}

    static class Recent {}

    static class Captured {}

    static class Session {
        final byte[] data = new byte[10_000];
    }

    static class Registry {
        Registry inner;
        final List<Session> open = new ArrayList<>();
    }

    static class Link {
        Link older, newer;
        final Recent value = new Recent();
    }

    /** A list with an index, as in a hand-made cache. */
    static class Ring {
        final Map<Integer, Link> index = new HashMap<>();
        Link head, tail;

        void add(int key) {
            Link link = new Link();
            index.put(key, link);
            link.older = tail;
            if (tail == null)
                head = link;
            else
                tail.newer = link;
            tail = link;
        }
    }

    static final List<Queued> queue = new LinkedList<>();
    static final Map<Integer, Cached> cache = new LinkedHashMap<>();
    static final Map<Integer, Sorted> sorted = new TreeMap<>();
    static final Ring ring = new Ring();
    static final List<IntSupplier> callbacks = new ArrayList<>();
    static final Registry registry = new Registry();
    static final SoftReference<?>[] recent = new SoftReference<?>[100];
    static final List<SoftReference<long[]>> pages = new ArrayList<>();
    static final List<String> logins = new ArrayList<>();
    static final ThreadLocal<int[]> scratch = new ThreadLocal<>();

    static void fill() {
        for (int i = 0; i < 300; i++) {
            queue.add(new Queued());
            cache.put(i, new Cached());
            sorted.put(i, new Sorted());
            ring.add(i);
            Captured captured = new Captured();
            callbacks.add(i % 2 == 0 ? () -> captured.hashCode() : () -> -captured.hashCode());
            pages.add(new SoftReference<>(new long[1000]));
            logins.add(new String("swordfish".repeat(100).toCharArray()));
        }
        Registry last = registry;
        for (int i = 0; i < 4; i++)
            last = last.inner = new Registry();
        for (int i = 0; i < recent.length; i++) {
            last.open.add(new Session());
            recent[i] = new SoftReference<>(last.open.get(i));
        }
        scratch.set(new int[50_000]);
    }

    public static void main(String[] arguments) throws Exception {
        fill();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[0], true);
    }
}
