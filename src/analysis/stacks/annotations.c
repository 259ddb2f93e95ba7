#include "analysis/stacks/annotations.h"

enum kind { NONE, JIT, INTERPRETED, AHEAD_OF_TIME, RUNTIME, RUNTIME_INTERPRETER };

const char *hs_annotation_text(struct hs_annotation annotation)
{
    static const char *const texts[] = {
        [JIT] = "jit",
        [INTERPRETED] = "interp",
        [AHEAD_OF_TIME] = "aot",
        [RUNTIME] = "common-frame",
        [RUNTIME_INTERPRETER] = "common-frame-interp",
    };
    return texts[annotation.kind];
}

static bool starts_with_any(struct hs_bytes text, const char *const *prefixes)
{
    while (*prefixes && !hs_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

#define STARTS_WITH_ANY(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* What follows the last `separator`; nothing if there is none. */
static struct hs_bytes last_part(struct hs_bytes path, char separator)
{
    struct hs_bytes part = hs_after_last(path, separator);
    return part.size < path.size ? part : HS_ABSENT;
}

static bool is_runtime(struct hs_bytes path)
{
    return STARTS_WITH_ANY(last_part(path, '/'), "libart.so", "libartd.so");
}

/* A path may go on after its extension, as in "base.apk (deleted)". */
static enum kind managed_kind(struct hs_bytes path)
{
    if (STARTS_WITH_ANY(path, "/memfd:jit-cache", "/memfd:jit-zygote-cache"))
        return JIT;
    if (is_runtime(path))
        return NONE;
    struct hs_bytes extension = last_part(path, '.');
    if (STARTS_WITH_ANY(extension, "dex", "vdex", "jar", "apk"))
        return INTERPRETED;
    return STARTS_WITH_ANY(extension, "oat", "odex") ? AHEAD_OF_TIME : NONE;
}

static bool is_interpreter(struct hs_bytes name)
{
    return STARTS_WITH_ANY(name, "nterp_", "Nterp", "ExecuteNterp", "ExecuteSwitchImpl",
                           "_ZN3art11interpreter");
}

struct hs_annotation hs_annotate_frame(const struct hs_store *store, struct hs_annotation caller,
                                       uint32_t frame)
{
    /* A trampoline calls the native half of a method, which is the program's own code even inside ART. */
    if (caller.is_jni_trampoline)
        return (struct hs_annotation){NONE, .under_managed_code = true};
    const struct hs_frame *row = &store->stacks.frames.at[frame];
    struct hs_bytes name = hs_string_bytes(store, row->name);
    if (hs_equal(name, hs_text("art_jni_trampoline")))
        return (struct hs_annotation){RUNTIME, .under_managed_code = true, .is_jni_trampoline = true};

    struct hs_bytes path = hs_string_bytes(store, store->stacks.mappings.at[row->mapping].name);
    enum kind kind = managed_kind(path);
    if (kind == NONE && caller.under_managed_code && is_runtime(path))
        kind = is_interpreter(name) ? RUNTIME_INTERPRETER : RUNTIME;
    return (struct hs_annotation){kind, .under_managed_code = caller.under_managed_code || kind != NONE};
}
