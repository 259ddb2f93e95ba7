#include "importers/hprof/hidden_fields.h"

#define JDK_8 "java.lang.Thread.threadLocalRandomSeed"
#define JDK_9 "java.lang.Class.module"
#define JDK_15 "java.lang.Class.classData"
#define JDK_19 "java.lang.Thread.cont"
#define JDK_24 "java.lang.Class.signers"
#define INVOKE "java.lang.invoke."
#define CONCURRENT "java.util.concurrent."

const struct hs_hidden_fields hs_hidden_fields[] = {
    {"java.lang.Class", JDK_8, .injected = "PPIIL", .has_references_first = true},
    {"java.lang.Class", JDK_8, JDK_24, .injected = "L"},
    {"java.lang.Class", JDK_8, "java.lang.Class.protectionDomain", .injected = "L"},
    {"java.lang.Class", JDK_19, .injected = "L"},
    {"java.lang.ClassLoader", JDK_8, .injected = "P", .has_references_first = true},
    {"java.lang.InternalError", JDK_15, .injected = "Z"},
    {"java.lang.Module", JDK_9, .injected = "P"},
    {"java.lang.StackFrameInfo", JDK_9, .injected = "S"},
    {"java.lang.Thread", JDK_8, JDK_19, .contended = "JII"},
    {"java.lang.Thread", JDK_19, .injected = "PIZS"},
    {"java.lang.VirtualThread", JDK_24, .injected = "P"},
    {"jdk.internal.vm.StackChunk", JDK_19, .injected = "LBPI"},
    {"jdk.internal.vm.StackChunk", JDK_24, .injected = "B"},

    {INVOKE "CallSite", JDK_15, INVOKE "CallSite.context", .injected = "PJ"},
    {INVOKE "MethodHandleNatives$CallSiteContext", JDK_8, .injected = "P"},
    {INVOKE "MethodHandleNatives$CallSiteContext", JDK_15, .injected = "J"},
    {INVOKE "MemberName", JDK_8, .injected = "P"},
    {INVOKE "MemberName", JDK_8, INVOKE "MemberName.method", .injected = "LP"},
    {INVOKE "ResolvedMethodName", JDK_9, .injected = "P"},
    {INVOKE "ResolvedMethodName", JDK_9, INVOKE "ResolvedMethodName.vmholder", .injected = "L"},

    {CONCURRENT "ConcurrentHashMap$CounterCell", JDK_8, .is_contended = true},
    {CONCURRENT "Exchanger$Node", JDK_8, CONCURRENT "Exchanger$Slot.entry", .is_contended = true},
    {CONCURRENT "Exchanger$Slot", JDK_8, .is_contended = true},
    {CONCURRENT "ForkJoinPool", JDK_8, JDK_9, .is_contended = true},
    {CONCURRENT "ForkJoinPool", JDK_9, JDK_19, .contended = "J"},
    {CONCURRENT "ForkJoinPool", JDK_19, .contended = "JI"},
    {CONCURRENT "ForkJoinPool$WorkQueue", JDK_8, JDK_15, .is_contended = true},
    {CONCURRENT "ForkJoinPool$WorkQueue", JDK_15, .contended = "III"},
    {CONCURRENT "SubmissionPublisher$BufferedSubscription", JDK_9, .contended = "JI", .is_contended = true},
    {CONCURRENT "atomic.Striped64$Cell", JDK_8, .is_contended = true},
    {0},
};

static enum hs_java_type type_of(char letter, const struct hs_jvm *jvm)
{
    if (letter == 'P')
        return jvm->word_size == 8 ? HS_JAVA_LONG : HS_JAVA_INT;
    return letter == 'L' ? HS_JAVA_OBJECT : hs_primitive_of_letter(letter);
}

void hs_add_hidden_fields(const struct hs_hidden_fields *rule, const struct hs_jvm *jvm,
                          struct hs_jvm_fields *fields)
{
    for (const char *letter = rule->injected; letter && *letter; letter++)
        fields->plain[type_of(*letter, jvm)]++;
    for (const char *letter = rule->contended; letter && *letter; letter++) {
        enum hs_java_type type = type_of(*letter, jvm);
        if (fields->plain[type]) {
            fields->plain[type]--;
            fields->contended[type]++;
        }
    }
    fields->is_contended |= rule->is_contended;
    fields->has_references_first |= rule->has_references_first;
}
