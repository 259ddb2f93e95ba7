import com.google.common.cache.*;
import com.google.common.collect.*;
import java.time.Month;
import java.util.*;

/** Each of Guava's collections that heapsql knows. */
public class GuavaExhibits extends Exhibits {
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
