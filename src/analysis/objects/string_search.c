/* heap_graph_matching_strings: reads every string of the dumps' files, on all cores. */
#include "analysis/algorithms/regexp.h"
#include "analysis/analysis_tables.h"
#include "base/parallel.h"
#include "base/text.h"

enum { CACHED_PAGES = 64, EXCERPT_BYTES = 200, BYTES_BEFORE_MATCH = 40 };

struct match {
    uint32_t object, upid;
    int64_t ts;
    hs_string excerpt;
};

typedef HS_ARRAY(struct match) match_array;

struct finding {
    uint32_t object, excerpt_end;
};

struct chunk {
    HS_ARRAY(struct finding) findings;
    hs_u8_array excerpts;
};

struct sweep {
    const struct hs_graph *graph;
    struct hs_bytes pattern;
    struct chunk *chunks;
};

static size_t start_of_character(struct hs_bytes text, size_t at)
{
    while (at && at < text.size && (text.data[at] & 0xc0) == 0x80)
        at--;
    return at;
}

static hs_status add_finding(struct hs_pool *pool, struct chunk *chunk, uint32_t object, struct hs_bytes text,
                             size_t match)
{
    const bool is_short = text.size <= EXCERPT_BYTES;
    const size_t begin = is_short ? 0 : start_of_character(text, match - HS_MIN(match, BYTES_BEFORE_MATCH));
    const size_t end = start_of_character(text, HS_MIN(begin + EXCERPT_BYTES, text.size));
    HS_TRY(HS_APPEND(pool, &chunk->excerpts, HS_ELLIPSIS, begin ? strlen(HS_ELLIPSIS) : 0));
    HS_TRY(HS_APPEND(pool, &chunk->excerpts, text.data + begin, end - begin));
    HS_TRY(HS_APPEND(pool, &chunk->excerpts, HS_ELLIPSIS, end < text.size ? strlen(HS_ELLIPSIS) : 0));
    return HS_PUSH(pool, &chunk->findings, (struct finding){object, chunk->excerpts.count});
}

static hs_status search_objects(const struct hs_graph *graph, struct hs_range objects,
                                struct hs_regexp *regexp, struct hs_pool *pool, struct chunk *chunk)
{
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        if (!hs_has_trait(graph, object, HS_CLASS_STRING | HS_CLASS_JS_STRING))
            continue;
        const struct hs_bytes text = hs_text_of_string(graph, object);
        bool found = false;
        HS_TRY(hs_take_read_failure(graph->values.files));
        if (text.data)
            HS_TRY(hs_regexp_search(regexp, text, 0, &found));
        if (found)
            HS_TRY(add_finding(pool, chunk, object, text, *pcre2_get_ovector_pointer(regexp->match)));
    }
    return HS_OK;
}

/* A cache of pages and a match are for one thread, so each chunk has its own. */
static hs_status search_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    const struct sweep *sweep = context;
    struct hs_regexp *regexp;
    HS_TRY(hs_regexp_new(&worker->env, sweep->pattern, 0, &regexp));
    struct hs_graph graph = *sweep->graph;
    struct hs_dump_files files = hs_dump_files_again(graph.values.files, &worker->pool);
    files.page_count = HS_MIN(files.page_count, CACHED_PAGES);
    graph.values.files = &files;
    hs_status status = search_objects(&graph, hs_chunk_rows(chunk, hs_object_count(&graph)), regexp,
                                      &worker->pool, &sweep->chunks[chunk]);
    hs_drop_read_cache(&files);
    hs_regexp_free(regexp);
    return status;
}

static hs_status add_matches(struct hs_derivation call, const struct chunk *chunk, match_array *matches)
{
    HS_TRY(hs_check_cancelled(call.kept->env));
    for (uint32_t i = 0, begin = 0; i < chunk->findings.count; begin = chunk->findings.at[i++].excerpt_end) {
        const struct finding finding = chunk->findings.at[i];
        const struct hs_object_run *dump = HS_RUN_OF(&call.store->graph.runs, finding.object);
        struct match match = {finding.object, dump->upid, dump->ts};
        const size_t size = finding.excerpt_end - begin;
        HS_TRY(hs_intern(call.store, size ? hs_bytes_at(chunk->excerpts.at + begin, size) : hs_text(""),
                         &match.excerpt));
        HS_TRY(HS_PUSH(call.kept, matches, match));
    }
    return HS_OK;
}

static hs_status find_strings(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct sweep sweep = {&call.store->graph, arguments[0].text};
    if (arguments[0].type == HS_ARGUMENT_NULL)
        return HS_OK;
    if (arguments[0].type != HS_ARGUMENT_TEXT)
        return hs_fail(call.kept->env, HS_SQL, "heap_graph_matching_strings() takes a pattern as text");
    struct hs_regexp *checked;
    HS_TRY(hs_regexp_new(call.kept->env, sweep.pattern, 0, &checked));
    hs_regexp_free(checked);
    const uint32_t chunks = sweep.graph->values.files ? hs_chunk_count(hs_object_count(sweep.graph)) : 0;
    HS_ALLOC_OR_RETURN(call.scratch, sweep.chunks, chunks);
    HS_TRY(hs_parallel_for(call.scratch, chunks, search_chunk, &sweep));
    for (uint32_t chunk = 0; chunk < chunks; chunk++)
        HS_TRY(add_matches(call, &sweep.chunks[chunk], rows));
    return HS_OK;
}

static const struct hs_column columns[] = {
    {"object_id", HS_INTEGER(struct match, object), .doc = "The string, in heap_graph_object."},
    {"upid", HS_INTEGER(struct match, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct match, ts), .doc = "When its dump was taken."},
    {"excerpt", HS_TEXT(struct match, excerpt), .has_session_strings = true,
     .doc = "Its text. Of one over 200 bytes, that many around the first match, with … at each cut."},
    {"in_pattern", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "A regular expression, as for REGEXP."},
};

const struct hs_table_function hs_matching_strings_function = {
    {"heap_graph_matching_strings",
     "The strings of HPROF dumps and V8 snapshots, garbage too, in which a pattern occurs. Their whole text "
     "is the "
     "value_string of "
     "heap_graph_object_data.",
     HS_RESULT_ROWS(struct match), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_strings,
};
