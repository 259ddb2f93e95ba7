#include "analysis/objects/collection_layouts.h"

#define UTIL "java.util."
#define COLLECTIONS "java.util.Collections$"
#define IMMUTABLE "java.util.ImmutableCollections$"
#define CONCURRENT "java.util.concurrent."
#define ANDROID "android.util."
#define ANDROIDX "androidx.collection."
#define GUAVA "com.google.common.collect."
#define GUAVA_CACHE "com.google.common.cache.LocalCache"
#define KOTLIN "kotlin.collections."

#define NODES .key = "key", .value = "value", .next = "next"
#define ITEMS .value = "item", .next = "next"

/* clang-format off */
#define WRAPPER(name, kind, field) {name, kind, HS_IN_ANOTHER, field}
#define KEYS_OF(name, field) {name, HS_SET, HS_IN_ANOTHER, field, .traits = HS_ONLY_KEYS, .reversed = "reversed"}
#define VALUES_OF(name, field) \
    {name, HS_LIST, HS_IN_ANOTHER, field, .traits = HS_ONLY_VALUES, .reversed = "reversed"}
#define VIEWS(keys, values, entries, field) \
    KEYS_OF(keys, field), VALUES_OF(values, field), {entries, HS_SET, HS_IN_ANOTHER, field, .reversed = "reversed"}
#define INNER_VIEWS(map) VIEWS(map "$KeySet", map "$Values", map "$EntrySet", "this$0")
#define SUBLIST(name, field) \
    {name, HS_LIST, HS_IN_ANOTHER, field, "size|length", .first = "offset", .version = "modCount"}
#define SPARSE_ARRAY(name) \
    {name, HS_MAP, HS_IN_ARRAY, "mValues|values", .traits = HS_TOMBSTONES, .keys = "mKeys|keys", .end = "mSize|size"}
#define NUMBER_MAP(name) {name, HS_MAP, HS_IN_ARRAY, "mValues", "mSize", .keys = "mKeys"}

const struct hs_collection_layout hs_collection_layouts[] = {
    {UTIL "ArrayList", HS_LIST, HS_IN_ARRAY, "elementData|array", "size"},
    {UTIL "Arrays$ArrayList", HS_LIST, HS_IN_ARRAY, "a", .traits = HS_FIXED},
    {UTIL "Vector", HS_LIST, HS_IN_ARRAY, "elementData", "elementCount"},
    {UTIL "LinkedList", HS_LIST, HS_IN_CHAIN, "first", "size", ITEMS},
    {UTIL "LinkedList", HS_LIST, HS_IN_CHAIN, "voidLink", "size", HS_CLOSED, .value = "data", .next = "next"},
    {UTIL "LinkedList$ReverseOrderLinkedListView", HS_NO_COLLECTION}, /* What it inherits is unused. */
    SUBLIST(UTIL "ArrayList$SubList", "root|this$0"),
    SUBLIST(UTIL "AbstractList$SubList", "root"),
    SUBLIST(UTIL "SubList", "l"),
    {UTIL "ArrayDeque", HS_QUEUE, HS_IN_ARRAY, "elements", .traits = HS_RING, .first = "head", .end = "tail"},
    {UTIL "PriorityQueue", HS_QUEUE, HS_IN_ARRAY, "queue", "size"},

    {UTIL "HashMap", HS_MAP, HS_IN_BUCKETS, "table", "size", NODES, .second = "entryForNullKey|"},
    INNER_VIEWS(UTIL "HashMap"),
    {UTIL "LinkedHashMap", HS_MAP, HS_IN_CHAIN, "head", "size", .key = "key", .value = "value", .next = "after",
     .buckets = "table"},
    {UTIL "LinkedHashMap", HS_MAP, HS_IN_CHAIN, "header", "size", HS_CLOSED, .key = "key", .value = "value",
     .next = "after|nxt", .buckets = "table"},
    VIEWS(UTIL "LinkedHashMap$LinkedKeySet", UTIL "LinkedHashMap$LinkedValues",
          UTIL "LinkedHashMap$LinkedEntrySet", "this$0"),
    {UTIL "Hashtable", HS_MAP, HS_IN_BUCKETS, "table", "count|size", NODES},
    VIEWS(UTIL "Hashtable$KeySet", UTIL "Hashtable$ValueCollection", UTIL "Hashtable$EntrySet", "this$0"),
    WRAPPER(UTIL "Properties", HS_MAP, "map"),
    {UTIL "Properties", HS_MAP, HS_IN_BUCKETS, "table", "count|size", NODES},
    {UTIL "TreeMap", HS_MAP, HS_IN_TREE, "root", "size", .key = "key", .value = "value"},
    VIEWS(UTIL "TreeMap$KeySet", UTIL "TreeMap$Values", UTIL "TreeMap$EntrySet", "m|this$0"),
    {UTIL "WeakHashMap", HS_MAP, HS_IN_BUCKETS, "table", .traits = HS_WEAK_KEYS, .key = "referent",
     .value = "value", .next = "next"},
    INNER_VIEWS(UTIL "WeakHashMap"),
    {UTIL "IdentityHashMap", HS_MAP, HS_IN_ARRAY, "table", "size", HS_PAIRS | HS_GAPS},
    INNER_VIEWS(UTIL "IdentityHashMap"),
    {UTIL "EnumMap", HS_MAP, HS_IN_ARRAY, "vals", "size", HS_GAPS | HS_FIXED, .keys = "keyUniverse"},
    INNER_VIEWS(UTIL "EnumMap"),
    KEYS_OF(UTIL "HashSet", "map|backingMap"),
    KEYS_OF(UTIL "TreeSet", "m|backingMap"),
    {UTIL "RegularEnumSet", HS_SET, HS_IN_ARRAY, "universe", .traits = HS_FIXED, .presence = "elements"},
    {UTIL "JumboEnumSet", HS_SET, HS_IN_ARRAY, "universe", "size", HS_FIXED, .presence = "elements"},
    {"java.lang.ThreadLocal$ThreadLocalMap", HS_MAP, HS_IN_ARRAY, "table", "size", HS_GAPS | HS_FIXED,
     .key = "referent", .value = "value"},

    {COLLECTIONS "EmptyList", HS_LIST},
    {COLLECTIONS "EmptySet", HS_SET},
    {COLLECTIONS "EmptyMap", HS_MAP},
    {COLLECTIONS "SingletonList", HS_LIST, HS_IN_FIELDS, "element"},
    {COLLECTIONS "SingletonSet", HS_SET, HS_IN_FIELDS, "element"},
    {COLLECTIONS "SingletonMap", HS_MAP, HS_IN_FIELDS, "v", .keys = "k"},
    {COLLECTIONS "CopiesList", HS_LIST, HS_IN_FIELDS, "element", "n"},
    WRAPPER(COLLECTIONS "UnmodifiableCollection", HS_LIST, "c"),
    WRAPPER(COLLECTIONS "UnmodifiableSet", HS_SET, "c"),
    WRAPPER(COLLECTIONS "UnmodifiableSequencedSet", HS_SET, "c"),
    WRAPPER(COLLECTIONS "UnmodifiableMap", HS_MAP, "m"),
    WRAPPER(COLLECTIONS "SynchronizedCollection", HS_LIST, "c"),
    WRAPPER(COLLECTIONS "SynchronizedSet", HS_SET, "c"),
    WRAPPER(COLLECTIONS "SynchronizedMap", HS_MAP, "m"),
    WRAPPER(COLLECTIONS "CheckedCollection", HS_LIST, "c"),
    WRAPPER(COLLECTIONS "CheckedSet", HS_SET, "c"),
    WRAPPER(COLLECTIONS "CheckedQueue", HS_QUEUE, "c"),
    WRAPPER(COLLECTIONS "CheckedMap", HS_MAP, "m"),
    WRAPPER(COLLECTIONS "AsLIFOQueue", HS_QUEUE, "q"),
    KEYS_OF(COLLECTIONS "SetFromMap", "m"),

    {IMMUTABLE "List12", HS_LIST, HS_IN_FIELDS, "e0", .second = "e1"},
    {IMMUTABLE "ListN", HS_LIST, HS_IN_ARRAY, "elements", .traits = HS_FIXED},
    SUBLIST(IMMUTABLE "SubList", "root"),
    {IMMUTABLE "Set12", HS_SET, HS_IN_FIELDS, "e0", .second = "e1"},
    {IMMUTABLE "SetN", HS_SET, HS_IN_ARRAY, "elements", "size", HS_GAPS | HS_FIXED},
    {IMMUTABLE "Map1", HS_MAP, HS_IN_FIELDS, "v0", .keys = "k0"},
    {IMMUTABLE "MapN", HS_MAP, HS_IN_ARRAY, "table", "size", HS_PAIRS | HS_GAPS | HS_FIXED},

    {CONCURRENT "ConcurrentHashMap", HS_MAP, HS_IN_BUCKETS, "table", "baseCount", HS_GAPS | HS_ROUGH_SIZE,
     .key = "key", .value = "val", .next = "next", .cells = "counterCells", .bin = "first", .forward = "nextTable"},
    {CONCURRENT "ConcurrentHashMap", HS_MAP, HS_IN_SEGMENTS, "segments"},
    {CONCURRENT "ConcurrentHashMap$Segment", HS_MAP, HS_IN_BUCKETS, "table", .traits = HS_PART, NODES},
    VIEWS(CONCURRENT "ConcurrentHashMap$KeySetView", CONCURRENT "ConcurrentHashMap$ValuesView",
          CONCURRENT "ConcurrentHashMap$EntrySetView", "map"),
    {CONCURRENT "ConcurrentSkipListMap", HS_MAP, HS_IN_CHAIN, "head.node", "adder.base", HS_GAPS | HS_ROUGH_SIZE,
     .key = "key", .value = "val", .next = "next", .cells = "adder.cells"},
    {CONCURRENT "ConcurrentSkipListMap", HS_MAP, HS_IN_CHAIN, "head.node", .traits = HS_GAPS | HS_TOMBSTONES,
     .key = "key", .value = "val|value", .next = "next"},
    VIEWS(CONCURRENT "ConcurrentSkipListMap$KeySet", CONCURRENT "ConcurrentSkipListMap$Values",
          CONCURRENT "ConcurrentSkipListMap$EntrySet", "m"),
    KEYS_OF(CONCURRENT "ConcurrentSkipListSet", "m"),
    {CONCURRENT "CopyOnWriteArrayList", HS_LIST, HS_IN_ARRAY, "array|elements", .traits = HS_FIXED},
    {CONCURRENT "CopyOnWriteArrayList$COWSubList", HS_LIST, HS_IN_ARRAY, "expectedArray", "size", HS_FIXED,
     .first = "offset"},
    WRAPPER(CONCURRENT "CopyOnWriteArraySet", HS_SET, "al"),
    {CONCURRENT "ConcurrentLinkedQueue", HS_QUEUE, HS_IN_CHAIN, "head", .traits = HS_GAPS, ITEMS},
    {CONCURRENT "ConcurrentLinkedDeque", HS_QUEUE, HS_IN_CHAIN, "head", .traits = HS_GAPS, ITEMS, .previous = "prev"},
    {CONCURRENT "LinkedTransferQueue", HS_QUEUE, HS_IN_CHAIN, "head", .traits = HS_GAPS, ITEMS, .presence = "isData"},
    {CONCURRENT "LinkedBlockingQueue", HS_QUEUE, HS_IN_CHAIN, "head", "count.value", HS_GAPS | HS_ROUGH_SIZE, ITEMS},
    {CONCURRENT "LinkedBlockingDeque", HS_QUEUE, HS_IN_CHAIN, "first", "count", HS_GAPS | HS_ROUGH_SIZE, ITEMS},
    {CONCURRENT "ArrayBlockingQueue", HS_QUEUE, HS_IN_ARRAY, "items", "count", HS_RING, .first = "takeIndex"},
    {CONCURRENT "PriorityBlockingQueue", HS_QUEUE, HS_IN_ARRAY, "queue", "size"},
    WRAPPER(CONCURRENT "DelayQueue", HS_QUEUE, "q"),
    {CONCURRENT "ScheduledThreadPoolExecutor$DelayedWorkQueue", HS_QUEUE, HS_IN_ARRAY, "queue", "size"},

    {ANDROID "ArrayMap", HS_MAP, HS_IN_ARRAY, "mArray", "mSize", HS_PAIRS},
    {ANDROID "ArraySet", HS_SET, HS_IN_ARRAY, "mArray", "mSize"},
    SPARSE_ARRAY(ANDROID "SparseArray"),
    SPARSE_ARRAY(ANDROID "LongSparseArray"),
    NUMBER_MAP(ANDROID "SparseIntArray"),
    NUMBER_MAP(ANDROID "SparseLongArray"),
    NUMBER_MAP(ANDROID "SparseBooleanArray"),
    WRAPPER(ANDROID "LruCache", HS_MAP, "map"),
    {ANDROIDX "SimpleArrayMap", HS_MAP, HS_IN_ARRAY, "mArray|array", "mSize|size", HS_PAIRS},
    {ANDROIDX "ArraySet", HS_SET, HS_IN_ARRAY, "mArray|array", "mSize|_size"},
    SPARSE_ARRAY(ANDROIDX "SparseArrayCompat"),
    SPARSE_ARRAY(ANDROIDX "LongSparseArray"),

    /* Where Guava has two rows, the first is for its Android flavour. */
    {GUAVA "RegularImmutableList", HS_LIST, HS_IN_ARRAY, "array", "size", HS_FIXED},
    {GUAVA "RegularImmutableList", HS_LIST, HS_IN_ARRAY, "array", .traits = HS_FIXED},
    {GUAVA "SingletonImmutableList", HS_LIST, HS_IN_FIELDS, "element"},
    SUBLIST(GUAVA "ImmutableList$SubList", "this$0"),
    {GUAVA "RegularImmutableSet", HS_SET, HS_IN_ARRAY, "elements", "size", HS_FIXED},
    {GUAVA "RegularImmutableSet", HS_SET, HS_IN_ARRAY, "elements", .traits = HS_FIXED},
    {GUAVA "SingletonImmutableSet", HS_SET, HS_IN_FIELDS, "element"},
    WRAPPER(GUAVA "JdkBackedImmutableSet", HS_SET, "delegateList"),
    WRAPPER(GUAVA "RegularImmutableSortedSet", HS_SET, "elements"),
    WRAPPER(GUAVA "ImmutableEnumSet", HS_SET, "delegate"),
    {GUAVA "RegularImmutableMap", HS_MAP, HS_IN_ARRAY, "alternatingKeysAndValues", "size", HS_PAIRS | HS_FIXED},
    {GUAVA "RegularImmutableMap", HS_MAP, HS_IN_ARRAY, "entries", .traits = HS_FIXED, .key = "key", .value = "value"},
    {GUAVA "RegularImmutableBiMap", HS_MAP, HS_IN_ARRAY, "entries", .traits = HS_FIXED, .key = "key",
     .value = "value"},
    {GUAVA "SingletonImmutableBiMap", HS_MAP, HS_IN_FIELDS, "singleValue", .keys = "singleKey"},
    {GUAVA "ImmutableSortedMap", HS_MAP, HS_IN_ANOTHER, "valueList", .keys = "keySet"},
    WRAPPER(GUAVA "ImmutableEnumMap", HS_MAP, "delegate"),
    WRAPPER(GUAVA "ImmutableMultimap", HS_MAP, "map"),
    WRAPPER(GUAVA "AbstractMapBasedMultimap", HS_MAP, "map"),
    {GUAVA "CompactHashMap", HS_MAP, HS_IN_ARRAY, "values", "size", .keys = "keys"},
    {GUAVA "CompactHashSet", HS_SET, HS_IN_ARRAY, "elements", "size"},
    WRAPPER(GUAVA "EvictingQueue", HS_QUEUE, "delegate"),
    {GUAVA "HashBiMap", HS_MAP, HS_IN_CHAIN, "firstInKeyInsertionOrder", "size", .key = "key", .value = "value",
     .next = "nextInKeyInsertionOrder", .buckets = "hashTableKToV"},
    WRAPPER(GUAVA_CACHE "$LocalManualCache", HS_MAP, "localCache"),
    {GUAVA_CACHE, HS_MAP, HS_IN_SEGMENTS, "segments"},
    {GUAVA_CACHE "$Segment", HS_MAP, HS_IN_BUCKETS, "table.array", .traits = HS_GAPS | HS_WEAK_KEYS | HS_PART,
     .key = "key|referent", .value = "valueReference.referent|valueReference.oldValue.referent|", .next = "next"},

    {KOTLIN "EmptyList", HS_LIST},
    {KOTLIN "EmptySet", HS_SET},
    {KOTLIN "EmptyMap", HS_MAP},
    {KOTLIN "ArrayAsCollection", HS_LIST, HS_IN_ARRAY, "values", .traits = HS_FIXED},
    {KOTLIN "ArrayDeque", HS_QUEUE, HS_IN_ARRAY, "elementData", "size", HS_RING, .first = "head"},
    WRAPPER(KOTLIN "MapWithDefaultImpl", HS_MAP, "map"),
    WRAPPER(KOTLIN "MutableMapWithDefaultImpl", HS_MAP, "map"),
    {KOTLIN "builders.ListBuilder", HS_LIST, HS_IN_ARRAY, "array", "length", HS_FIXED, .first = "offset"},
    {KOTLIN "builders.ListBuilder", HS_LIST, HS_IN_ARRAY, "array|backing", "length", HS_FIXED},
    {KOTLIN "builders.MapBuilder", HS_MAP, HS_IN_ARRAY, "valuesArray", "size", HS_FIXED, .keys = "keysArray",
     .end = "length", .presence = "presenceArray"},
    KEYS_OF(KOTLIN "builders.SetBuilder", "backing"),
};
/* clang-format on */

const struct hs_collection_marker hs_collection_markers[] = {
    {UTIL "WeakHashMap", "NULL_KEY", HS_MEANS_NULL},
    {UTIL "IdentityHashMap", "NULL_KEY", HS_MEANS_NULL},
    {UTIL "EnumMap", "NULL", HS_MEANS_NULL},
    {UTIL "ImmutableCollections", "EMPTY", HS_MEANS_NO_ENTRY},
    {CONCURRENT "ConcurrentSkipListMap", "BASE_HEADER", HS_MEANS_NO_ENTRY},
    {ANDROID "SparseArray", "DELETED", HS_MEANS_NO_ENTRY},
    {ANDROID "LongSparseArray", "DELETED", HS_MEANS_NO_ENTRY},
    {ANDROIDX "SparseArrayCompat", "DELETED", HS_MEANS_NO_ENTRY},
    {ANDROIDX "SparseArrayCompatKt", "DELETED", HS_MEANS_NO_ENTRY},
    {ANDROIDX "LongSparseArray", "DELETED", HS_MEANS_NO_ENTRY},
    {ANDROIDX "LongSparseArrayKt", "DELETED", HS_MEANS_NO_ENTRY},
};

const char *const hs_collection_parts[] = {
    UTIL "LinkedList$Node",
    UTIL "LinkedList$Link",
    UTIL "HashMap$Node",
    UTIL "HashMap$Entry",
    UTIL "HashMap$HashMapEntry",
    UTIL "Hashtable$Entry",
    UTIL "Hashtable$HashtableEntry",
    UTIL "TreeMap$Entry",
    UTIL "TreeMap$TreeMapEntry",
    UTIL "WeakHashMap$Entry",
    "java.lang.ThreadLocal$ThreadLocalMap$Entry",
    CONCURRENT "ConcurrentHashMap$Node",
    CONCURRENT "ConcurrentHashMap$HashEntry",
    CONCURRENT "ConcurrentHashMap$Segment",
    CONCURRENT "ConcurrentSkipListMap$Node",
    CONCURRENT "ConcurrentSkipListMap$Index",
    CONCURRENT "ConcurrentLinkedQueue$Node",
    CONCURRENT "ConcurrentLinkedDeque$Node",
    CONCURRENT "LinkedTransferQueue$Node",
    CONCURRENT "LinkedTransferQueue$DualNode",
    CONCURRENT "LinkedBlockingQueue$Node",
    CONCURRENT "LinkedBlockingDeque$Node",
    GUAVA "ImmutableMapEntry",
    GUAVA "HashBiMap$BiEntry",
    GUAVA_CACHE "$Segment",
    GUAVA_CACHE "$AbstractReferenceEntry",
    GUAVA_CACHE "$WeakEntry",
    GUAVA_CACHE "$StrongValueReference",
    GUAVA_CACHE "$SoftValueReference",
    GUAVA_CACHE "$WeakValueReference",
};

const size_t hs_collection_layout_count = HS_COUNT(hs_collection_layouts);
const size_t hs_collection_marker_count = HS_COUNT(hs_collection_markers);
const size_t hs_collection_part_count = HS_COUNT(hs_collection_parts);
