import com.google.common.cache.*;
import com.google.common.collect.*;
import java.time.Month;
import java.util.*;

/** Each of Guava's collections that heapsql knows. */
public class GuavaExhibits extends Exhibits {
    /** Guava keeps these to itself, inside its multimaps on Android. */
    @SuppressWarnings("unchecked")
    static <C> C compact(String name) throws Exception {
        java.lang.reflect.Method create = Class.forName("com.google.common.collect." + name).getMethod("create");
        create.setAccessible(true);
        return (C) create.invoke(null);
    }

    public static void main(String[] arguments) throws Exception {
        for (int n : new int[] {0, 1, 2, 100}) {
            List<Object> items = filled(new ArrayList<>(), n);
            Map<Object, Object> map = filled(new LinkedHashMap<>(), n);
            ordered(ImmutableList.copyOf(items), ImmutableList.copyOf(items).subList(n / 2, n),
                    ImmutableSet.copyOf(items), ImmutableSortedSet.copyOf(items), ImmutableMap.copyOf(map),
                    ImmutableBiMap.copyOf(map), ImmutableSortedMap.copyOf(map), HashBiMap.create(map),
                    filled(EvictingQueue.create(10), n));
            Cache<Object, Object> strong = CacheBuilder.newBuilder().maximumSize(1000).build();
            Cache<Object, Object> weak = CacheBuilder.newBuilder().weakKeys().softValues().build();
            strong.putAll(map);
            weak.putAll(map);
            ordered(map);
            for (String kind : new String[] {"CompactHash", "CompactLinkedHash"}) {
                Map<Object, Object> compactMap = compact(kind + "Map");
                Set<Object> compactSet = compact(kind + "Set");
                filled(compactMap, n).remove("key 2");
                filled(compactSet, n).remove("item 2");
                unordered(compactMap, compactSet);
            }
            unordered(strong.asMap(), weak.asMap());
        }
        ordered(Sets.immutableEnumSet(Month.MAY, Month.JUNE),
                Maps.immutableEnumMap(ImmutableMap.of(Month.MAY, 5, Month.JUNE, 6)));
        Multimap<String, String> multimap = ArrayListMultimap.create(ImmutableMultimap.of("a", "x", "a", "y", "b", "z"));
        value(multimap, "com.google.common.collect.ArrayListMultimap of 2");
        value(ImmutableListMultimap.copyOf(multimap), "com.google.common.collect.ImmutableListMultimap of 2");
        finish(arguments[0]);
    }
}
