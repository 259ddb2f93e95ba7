import java.io.File;
import java.math.*;
import java.net.URI;
import java.nio.file.Paths;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.regex.Pattern;

/** Each of the JDK's collections and values that heapsql knows. */
public class JdkExhibits extends Exhibits {
    /** Its fields have the names of those that it inherits. */
    static class Shadowing extends HashMap<Object, Object> {
        int size = 99;
        Object table = "of its own";
    }

    static class Due implements Delayed {
        public long getDelay(TimeUnit unit) { return 1; }
        public int compareTo(Delayed other) { return 0; }
        public String toString() { return getClass().getName(); }
    }

    static final List<Object> STRONG = new ArrayList<>();

    static void sequences(int n) {
        ordered(filled(new ArrayList<>(), n), filled(new Vector<>(), n), filled(new Stack<>(), n),
                filled(new LinkedList<>(), n), filled(new CopyOnWriteArrayList<>(), n),
                Arrays.asList(filled(new ArrayList<>(), n).toArray()), Collections.nCopies(n, "copy"),
                filled(new ArrayList<>(), n).subList(n / 3, n).subList(n / 3, n / 2),
                filled(new LinkedList<>(), n).subList(n / 3, n / 2),
                filled(new CopyOnWriteArrayList<>(), n).subList(n / 3, n / 2),
                filled(new HashSet<>(), n), filled(new LinkedHashSet<>(), n), filled(new TreeSet<>(), n),
                filled(new CopyOnWriteArraySet<>(), n), filled(new ConcurrentSkipListSet<>(), n),
                filled(ConcurrentHashMap.newKeySet(), n), filled(Collections.newSetFromMap(new TreeMap<>()), n));
        for (Queue<Object> queue : Arrays.<Queue<Object>>asList(
                new ArrayDeque<>(), new PriorityQueue<>(), new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(),
                new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(), new LinkedTransferQueue<>(),
                new ArrayBlockingQueue<>(n + 1), new PriorityBlockingQueue<>(),
                Collections.asLifoQueue(new ConcurrentLinkedDeque<>()), Collections.asLifoQueue(new ArrayDeque<>()),
                Collections.checkedQueue(new ArrayDeque<>(), Object.class))) {
            filled(queue, n);
            for (int i = 0; i < n * 2 / 3; i++) queue.add(queue.poll()); // So that a ring wraps around.
            queue.remove("item 2");
            ordered(queue);
        }
    }

    static void maps(int n) {
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(
                new HashMap<>(), new LinkedHashMap<>(16, 0.75f, true), new TreeMap<>(), new IdentityHashMap<>(),
                new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(), new Shadowing())) {
            filled(map, n).remove("key 2");
            map.get("key 1");
            ordered(map, map.keySet(), map.values(), map.entrySet());
        }
        Map<Object, Object> weak = new WeakHashMap<>(filled(new HashMap<>(), n));
        STRONG.addAll(weak.keySet());
        Map<Object, Object> table = filled(new Hashtable<>(), n);
        unordered(weak, weak.keySet(), weak.values(), weak.entrySet(), table, table.keySet(), table.values(),
                  table.entrySet(), filled(new Properties(), n));
    }

    static void wrappers() {
        List<Object> list = filled(new ArrayList<>(), 3);
        TreeSet<Object> set = filled(new TreeSet<>(), 3);
        TreeMap<Object, Object> map = filled(new TreeMap<>(), 3);
        ordered(Collections.emptyList(), Collections.emptySet(), Collections.emptyMap(), Collections.emptySortedMap(),
                Collections.singletonList(null), Collections.singleton("one"), Collections.singletonMap("k", "v"),
                Collections.unmodifiableCollection(set), Collections.unmodifiableList(list),
                Collections.unmodifiableNavigableSet(set), Collections.unmodifiableSortedMap(map),
                Collections.synchronizedCollection(list), Collections.synchronizedList(list),
                Collections.synchronizedSet(set), Collections.synchronizedMap(Collections.unmodifiableMap(map)),
                Collections.checkedList(list, Object.class), Collections.checkedSet(set, Object.class),
                Collections.checkedMap(map, Object.class, Object.class));
    }

    static void immutables(int n) throws Exception {
        if (System.getProperty("java.version").startsWith("1.")) return;
        List<Object> items = filled(new ArrayList<>(), n);
        List<?> list = (List<?>) List.class.getMethod("copyOf", Collection.class).invoke(null, items);
        ordered(list, list.subList(n / 2, n));
        unordered(Set.class.getMethod("copyOf", Collection.class).invoke(null, items),
                  Map.class.getMethod("copyOf", Map.class).invoke(null, filled(new HashMap<>(), n)));
    }

    static void oddities() {
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(
                new HashMap<>(), new LinkedHashMap<>(), new ConcurrentHashMap<>())) {
            for (long i = 0; i < 40; i++) map.put(i << 32 | i, i); // One hash code, so the bin becomes a tree.
            ordered(filled(map, 5));
        }
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(
                new HashMap<>(), new WeakHashMap<>(), new IdentityHashMap<>())) {
            map.put(null, "no key");
            map.put("no value", null);
            unordered(map);
        }
        Map<Object, Object> weak = new WeakHashMap<>();
        weak.put("kept", 1);
        ordered(weak);
        weak.put(new Object(), "gone by the time of the dump");

        Map<DayOfWeek, Object> days = new EnumMap<>(DayOfWeek.class);
        days.put(DayOfWeek.FRIDAY, null);
        days.put(DayOfWeek.TUESDAY, "two");
        Queue<Due> delayed = new DelayQueue<>(Arrays.asList(new Due(), new Due()));
        Map<Object, Object> contended = new ConcurrentHashMap<>();
        java.util.stream.IntStream.range(0, 5000).parallel().forEach(i -> contended.put(i, i));
        ordered(days, days.keySet(), days.values(), days.entrySet(), delayed, contended,
                EnumSet.of(Month.MAY, Month.JANUARY), EnumSet.noneOf(Month.class),
                EnumSet.complementOf(EnumSet.of(Character.UnicodeScript.GREEK)),
                new ArrayList<>(Arrays.asList(null, "a", null, null)), new LinkedList<>(Arrays.asList(null, "a", null)),
                new ScheduledThreadPoolExecutor(1).getQueue());
    }

    @SuppressWarnings("deprecation")
    static void plainValues() throws Exception {
        ZonedDateTime time = ZonedDateTime.of(2024, 2, 29, 13, 5, 7, 120_000, ZoneId.of("Europe/Paris"));
        values("", "caf\u00e9", "\u65e5\u672c \ud83d\ude00", new StringBuilder(50).append("built"),
               new StringBuffer("\u03b1\u03b2").append(1), true, 'x', '\u20ac', (byte) -3, (short) 300, -70000,
               Long.MIN_VALUE, 0.1f, 1e10f, 0.1, 100.0, -0.0, 1e7, 1234567.0, 0.001, 9.9e-4, Double.NaN,
               Double.NEGATIVE_INFINITY, Double.MAX_VALUE, Double.MIN_VALUE, TimeUnit.DAYS, BigInteger.ZERO,
               BigInteger.TEN.pow(40).negate(), new BigDecimal("-12.50"), new BigDecimal("0.000001"),
               new BigDecimal("1E-7"), new BigDecimal("1.20E+5"), new BigDecimal("-123456789012345678901234.5678"),
               BigDecimal.ZERO, time, time.toInstant(), time.toLocalDate(), time.toLocalDateTime(),
               time.toOffsetDateTime(), time.withZoneSameInstant(ZoneOffset.UTC), LocalTime.NOON,
               LocalDate.of(-5, 1, 1), UUID.nameUUIDFromBytes(new byte[1]), new File("/tmp/a b"), Paths.get("/tmp/c"),
               new URI("https://me@example.org:8/a?b#c"), new URI("https://example.org/a/b").resolve("c?d"),
               new URI("https://example.org:8/a?b#c").toURL(), new URI("file:/tmp/x").toURL(), String.class,
               Optional.of(5), Optional.empty(), Pattern.compile("a+"), new AtomicInteger(4), new AtomicLong(5),
               new AtomicBoolean(true), new IllegalStateException("why"));
        value(new Date(-1), "1969-12-31T23:59:59.999Z");
        value(java.sql.Timestamp.from(time.toInstant()), time.toInstant().toString());
        Date changed = new Date(0);
        changed.setYear(120); // Its milliseconds are now out of date.
        value(changed, "java.util.Date");
        List<Object> grown = filled(new ArrayList<>(), 3), stale = grown.subList(0, 2);
        grown.add(0, "moves the rest");
        value(stale, stale.getClass().getName());
        value(Duration.ofMillis(-500), "-0.500 s");
        value(new Thread("worker"), "java.lang.Thread \"worker\"");
        value(new int[3][0], "int[3][]");
        value(new long[2], "long[2]");
        value(new Object(), "java.lang.Object");
        value(filled(new HashSet<>(), 3), "java.util.HashSet of 3");
    }

    public static void main(String[] arguments) throws Exception {
        for (int n : new int[] {0, 1, 2, 100}) {
            sequences(n);
            maps(n);
            immutables(n);
        }
        wrappers();
        oddities();
        plainValues();
        finish(arguments[0]);
    }
}
