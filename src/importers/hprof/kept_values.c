#include "importers/hprof/kept_values.h"

#include "analysis/objects/collection_layouts.h"
#include "base/r8_names.h"

#define UNSAFE_CONSTANTS "ADDRESS_SIZE ARRAY_BYTE_BASE_OFFSET ARRAY_OBJECT_INDEX_SCALE"

static const struct {
    const char *class_name, *names;
    bool are_static;
} kept_fields[] = {
    /* The sizes of objects, and of the native memory that they own. */
    {"jdk.internal.misc.Unsafe", UNSAFE_CONSTANTS, true},
    {"sun.misc.Unsafe", UNSAFE_CONSTANTS, true},
    {"jdk.internal.vm.StackChunk", "size"},
    {"java.nio.DirectByteBuffer$Deallocator", "size"},
    {"libcore.util.NativeAllocationRegistry", "size"},
    /* How a string lies in its array. */
    {"java.lang.String", "coder count offset"},
    /* Whether an object's life is over. */
    {"android.app.Activity", "mDestroyed"},
    {"android.app.Fragment", "mCalled"},
    {"android.support.v4.app.Fragment", "mCalled"},
    {"androidx.fragment.app.Fragment", "mCalled"},
    {"java.lang.VirtualThread", "state"},
    {"jdk.internal.loader.URLClassPath", "closed"},
    {"sun.misc.URLClassPath", "closed"},
    /* Part of the size of a collection. */
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", "value"},
};

static bool is_class(struct hs_bytes name, const char *dotted)
{
    size_t at = 0;
    while (at < name.size && dotted[at] && (name.data[at] == '/' ? '.' : name.data[at]) == dotted[at])
        at++;
    return at == name.size && !dotted[at];
}

static bool is_among(struct hs_bytes name, const char *list, const char *separator)
{
    for (struct hs_bytes names = hs_text(list); names.size; names = hs_after(names, separator))
        if (hs_equal(hs_before(names, separator), name))
            return true;
    return false;
}

/* Which of a collection's slots are in use, as its references show anyway, and which way a view runs. */
static bool bounds_collection(struct hs_bytes class_name, struct hs_bytes name)
{
    for (size_t i = 0; i < hs_collection_layout_count; i++) {
        const struct hs_collection_layout *layout = &hs_collection_layouts[i];
        if (is_class(class_name, layout->class_name) &&
            (is_among(name, layout->size, "|") || is_among(name, layout->first, "|") ||
             is_among(name, layout->end, "|") || is_among(name, layout->reversed, "|")))
            return true;
    }
    return false;
}

bool hs_is_kept_field(struct hs_bytes class_name, struct hs_bytes name, bool is_static)
{
    for (size_t i = 0; i < HS_COUNT(kept_fields); i++)
        if (kept_fields[i].are_static == is_static && is_class(class_name, kept_fields[i].class_name))
            return is_among(name, kept_fields[i].names, " ");
    return !is_static && (hs_is_class_id_field(name) || bounds_collection(class_name, name));
}

static bool spells(struct hs_bytes chars, const char *text)
{
    if (chars.size != 2 * strlen(text))
        return false;
    for (size_t i = 0; text[i]; i++)
        if (hs_load_big_endian(chars.data + 2 * i, 2) != (uint8_t)text[i])
            return false;
    return true;
}

bool hs_are_kept_chars(struct hs_bytes contents)
{
    return spells(contents, "sun.arch.data.model") || spells(contents, "64");
}
