import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.*;

/** Keeps objects, prints what each holds or how it reads, and dumps the heap. Java 8 compiles it. */
class Exhibits {
    static final Object[] KEPT = new Object[1000];
    private static final List<String> lines = new ArrayList<>();

    private static void keep(Object object, String kind, String... texts) {
        KEPT[lines.size()] = object;
        lines.add(kind + "\t" + object.getClass().getName() + "\t" + String.join("\t", texts));
    }

    private static void keepEntries(String order, Object collection) {
        List<String> texts = new ArrayList<>();
        for (Object item : collection instanceof Map ? ((Map<?, ?>) collection).entrySet() : (Iterable<?>) collection) {
            Map.Entry<?, ?> entry = item instanceof Map.Entry ? (Map.Entry<?, ?>) item : null;
            texts.add(entry == null ? "null=" + item : entry.getKey() + "=" + entry.getValue());
        }
        keep(collection, order, texts.toArray(new String[0]));
    }

    static void ordered(Object... collections) {
        for (Object collection : collections) keepEntries("ordered", collection);
    }

    /** For those whose iterator does not follow their array. */
    static void unordered(Object... collections) {
        for (Object collection : collections) keepEntries("unordered", collection);
    }

    static void value(Object object, String text) {
        keep(object, "value", text);
    }

    static void values(Object... objects) {
        for (Object object : objects) value(object, object.toString());
    }

    static <C extends Collection<Object>> C filled(C collection, int count) {
        for (int i = 0; i < count; i++) collection.add("item " + i * 7 % count);
        return collection;
    }

    static <M extends Map<Object, Object>> M filled(M map, int count) {
        for (int i = 0; i < count; i++) map.put("key " + i * 7 % count, i);
        return map;
    }

    static void finish(String path) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        lines.forEach(out::println);
    }
}
