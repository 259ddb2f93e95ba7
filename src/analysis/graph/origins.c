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

bool hs_is_runtime_name(struct hs_bytes name)
{
    return is_implementation(name) || STARTS_WITH_ANY(name, "java.", "javax.", "boolean[", "byte[", "char[",
                                                      "short[", "int[", "long[", "float[", "double[");
}

bool hs_is_plumbing_name(struct hs_bytes name)
{
    return hs_is_runtime_name(name) ||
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
