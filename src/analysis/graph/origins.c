#include "analysis/graph/origins.h"

#define CLASS_OBJECT "java.lang.Class<"
#define STARTS_WITH_ANY(name, ...) starts_with_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_with_any(struct hs_bytes name, const char *const *prefixes)
{
    if (hs_starts_with(name, CLASS_OBJECT))
        name = hs_after(name, "<");
    while (*prefixes && !hs_starts_with(name, *prefixes))
        prefixes++;
    return *prefixes;
}

/* Many libraries are in com.sun too, so its packages are named. */
static bool is_implementation(struct hs_bytes name)
{
    return STARTS_WITH_ANY(name, "jdk.", "sun.", "libcore.", "dalvik.", "com.sun.beans.", "com.sun.crypto.",
                           "com.sun.jmx.", "com.sun.jndi.", "com.sun.management.", "com.sun.org.apache.",
                           "com.sun.source.", "com.sun.tools.");
}

/* What V8 has no constructor for is in brackets. The variables of a scope are the program's, but for those of
 * Node's own modules. */
static bool is_engine(struct hs_bytes name)
{
    return STARTS_WITH_ANY(name, "(module node:", "Node / ", "blink::", "cppgc::") ||
           (hs_starts_with(name, "(") && !hs_contains(name, ")."));
}

/* Only the classes: their properties are the program's. */
static bool is_javascript_container(struct hs_bytes name)
{
    static const char *const names[] = {"Object",  "Object (dictionary)", "Array", "Map", "Set",
                                        "WeakMap", "InternalNode"};
    for (size_t i = 0; i < HS_COUNT(names); i++)
        if (hs_equal(name, hs_text(names[i])))
            return true;
    return false;
}

bool hs_is_runtime_name(struct hs_bytes name)
{
    return is_implementation(name) || is_engine(name) ||
           STARTS_WITH_ANY(name, "java.", "javax.", "boolean[", "byte[", "char[", "short[", "int[", "long[",
                           "float[", "double[");
}

bool hs_is_plumbing_name(struct hs_bytes name)
{
    return hs_is_runtime_name(name) || is_javascript_container(name) ||
           STARTS_WITH_ANY(name, "com.sun.", "kotlin.", "kotlinx.", "scala.", "android.util.",
                           "androidx.collection.", "com.google.common.");
}

bool hs_is_internal_name(struct hs_bytes name)
{
    return is_implementation(name) || (hs_starts_with(name, CLASS_OBJECT) && hs_is_runtime_name(name)) ||
           STARTS_WITH_ANY(name, "java.lang.invoke.", "java.lang.module.", "java.lang.Module");
}

bool hs_is_deposit_name(struct hs_bytes name)
{
    return STARTS_WITH_ANY(name, "java.lang.Thread", "java.lang.VirtualThread", "jdk.internal.vm.",
                           "java.lang.ApplicationShutdownHooks", "java.io.DeleteOnExitHook",
                           "java.lang.ref.Finalizer", "java.util.logging.", "java.util.Properties",
                           "java.util.concurrent.ForkJoinPool", "java.util.concurrent.CompletableFuture",
                           "java.sql.DriverManager", "java.nio.DirectByteBuffer");
}
