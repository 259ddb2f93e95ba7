/* The threads of HPROF dumps, and their stacks. */
#include "tables/schema.h"

static const struct hs_column thread_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the thread."},
    {"upid", HS_INTEGER(struct hs_java_thread, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct hs_java_thread, ts), .doc = "When its dump was taken."},
    {"name", HS_TEXT(struct hs_java_thread, name), .doc = "Its name, if the dump has it."},
    {"object_id", HS_ROW_OR_NULL(struct hs_java_thread, object),
     .doc = "Its java.lang.Thread, in heap_graph_object."},
    {"is_out_of_memory", HS_INTEGER(struct hs_java_thread, is_out_of_memory),
     .doc = "1 if the dump was taken at an OutOfMemoryError in this thread."},
};

const struct hs_table hs_java_thread_table = {
    "heap_graph_thread",
    "The threads of HPROF dumps.",
    HS_STORE_ROWS(graph.threads),
    HS_COLUMNS(thread_columns),
};

static const struct hs_column frame_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the frame."},
    {"thread_id", HS_INTEGER(struct hs_thread_frame, thread), .sorted = true,
     .refers_to = &hs_java_thread_table, .doc = "Its heap_graph_thread."},
    {"depth", HS_INTEGER(struct hs_thread_frame, depth),
     .doc = "0 for the method that was running, 1 for its caller."},
    {"class_name", HS_TEXT(struct hs_thread_frame, class_name),
     .doc = "The method's class, as dumped, or as a mapping names it."},
    {"method_name", HS_TEXT(struct hs_thread_frame, method_name),
     .doc = "The method, as dumped, or as a mapping names it."},
    {"source_file", HS_TEXT(struct hs_thread_frame, source_file), .doc = "Its file, if known."},
    {"line_number", HS_ROW_OR_NULL(struct hs_thread_frame, line),
     .doc = "NULL for a native method, or if unknown."},
};

const struct hs_table hs_thread_frame_table = {
    "heap_graph_thread_frame",
    "The stack of each thread of an HPROF dump.",
    HS_STORE_ROWS(graph.thread_frames),
    HS_COLUMNS(frame_columns),
};

static const struct hs_column frame_object_columns[] = {
    {"thread_id", HS_INTEGER(struct hs_frame_object, thread), .refers_to = &hs_java_thread_table,
     .doc = "The heap_graph_thread."},
    {"frame_id", HS_ROW_OR_NULL(struct hs_frame_object, frame), .refers_to = &hs_thread_frame_table,
     .doc = "The heap_graph_thread_frame; NULL if the dump names only the thread."},
    {"object_id", HS_INTEGER(struct hs_frame_object, object), .refers_to = &hs_object_table,
     .doc = "The heap_graph_object, which is a root."},
};

const struct hs_table hs_frame_object_table = {
    "heap_graph_frame_object",
    "The objects that stack frames hold in their local variables, in HPROF dumps.",
    HS_STORE_ROWS(graph.frame_objects),
    HS_COLUMNS(frame_object_columns),
};
