/* Sets of symbols and mappings. The binary is this program, and what it is asked about is `known_function`.
 */
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heapsql.h"
#include "proto_writer.h"
#include "queries.h"
#include "testing.h"

#define SYMBOL_SQL "SELECT name FROM stack_profile_symbol"
#define FRAME_SQL "SELECT deobfuscated_name FROM stack_profile_frame"

static char folder[] = "/tmp/heapsql-names-XXXXXX";

int known_function(void);
int known_function(void)
{
    return (int)getpid();
}

static int take_bias(struct dl_phdr_info *program, size_t size, void *bias)
{
    (void)size;
    *(uintptr_t *)bias = program->dlpi_addr;
    return 1;
}

/* A pprof profile of one frame in /device/app, whose addresses are the file's own. */
static heapsql *load_profile(const char *build_id)
{
    uintptr_t bias = 0;
    dl_iterate_phdr(take_bias, &bias);
    const struct {
        uint32_t field;
        uint64_t values[6];
    } messages[] = {{1, {1, 2}},
                    {2, {1, 100}},
                    {3, {1, 0, 0, 0, 3, 4}},
                    {4, {1, 1, (uintptr_t)known_function - bias + 1}}};
    struct hs_buffer profile = new_buffer();
    for (size_t i = 0; i < HS_COUNT(messages); i++) {
        uint32_t start = begin_message(&profile, messages[i].field);
        for (uint32_t field = 1; field <= HS_COUNT(messages[i].values); field++)
            if (messages[i].values[field - 1])
                put_number(&profile, field, messages[i].values[field - 1]);
        end_message(&profile, start);
    }
    const char *strings[] = {"", "inuse_space", "bytes", "/device/app", build_id};
    for (size_t i = 0; i < HS_COUNT(strings); i++)
        put_text(&profile, 6, strings[i]);
    return load_bytes(bytes_of(&profile));
}

static const char *in_folder(const char *name)
{
    return format_text("%s/%s", folder, name);
}

/* Closes `from`. */
static const char *copy_to_folder(int from, const char *name)
{
    int to = open(in_folder(name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    for (ssize_t size; (size = sendfile(to, from, NULL, 1 << 30));)
        assert_true(size > 0);
    close(from);
    close(to);
    return in_folder(name);
}

static const char *place_program(const char *name)
{
    return copy_to_folder(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), name);
}

static const char *place_text(const char *name, const char *text)
{
    return copy_to_folder(open_temporary_file(hs_text(text)), name);
}

static heapsql_names *search_folder(void)
{
    heapsql_names *names;
    assert_ok(heapsql_names_new(&names));
    assert_ok(heapsql_names_add_place(names, HEAPSQL_PLACE_TREE, folder));
    return names;
}

static const struct heapsql_binary *apply_to_profile(heapsql_names *names, const char *build_id,
                                                     const char *expected_rows)
{
    heapsql *h = load_profile(build_id);
    assert_ok(heapsql_apply_names(h, names, HEAPSQL_TELL_DOUBTS));
    assert_rows(h, SYMBOL_SQL, expected_rows);
    heapsql_close(h);
    assert_null(heapsql_names_binary(names, 1));
    return heapsql_names_binary(names, 0);
}

TEST(a_search_says_what_became_of_each_binary)
{
    const char *path = place_program("app");
    heapsql_names *names = search_folder();
    const struct heapsql_binary *binary = apply_to_profile(names, "", "'known_function'\n");
    assert_int_equal(binary->state, HEAPSQL_BINARY_FOUND);
    assert_string_equal(binary->path, "/device/app");
    assert_string_equal(binary->file, path);
    assert_true(binary->address_count == 1 && binary->resolved_count == 1 && binary->nameless_count == 0);
    assert_string_equal(heapsql_names_file(names, 0), path);
    assert_null(heapsql_names_file(names, 1));

    binary = apply_to_profile(names, "abcd", "");
    assert_int_equal(binary->state, HEAPSQL_BINARY_WRONG_BUILD);
    assert_true(binary->resolved_count == 0 && binary->nameless_count == 1);
    assert_true(heapsql_names_remark(names, 0)->is_warning);
    assert_non_null(strstr(heapsql_names_remark(names, 0)->text, "and the trace's /device/app has abcd"));
    assert_null(heapsql_names_remark(names, 1));
    assert_null(heapsql_names_file(names, 0));
    heapsql_names_free(names);
    assert_ok(unlink(path));
}

TEST(a_folder_is_indexed_once)
{
    const char *path = place_program("app");
    const char *other = place_text("other", "long enough to be opened as a binary");
    heapsql_names *names = search_folder();
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    assert_true(inotify_add_watch(watch, other, IN_OPEN) >= 0);
    for (int round = 0; round < 3; round++) {
        apply_to_profile(names, "", "'known_function'\n");
        struct inotify_event opened;
        assert_int_equal(read(watch, &opened, sizeof opened) > 0, round == 0);
    }
    close(watch);
    heapsql_names_free(names);
    assert_ok(unlink(path) | unlink(other));
}

TEST(a_folder_that_has_changed_is_indexed_again)
{
    const char *earlier = place_program("earlier");
    heapsql_names *names = search_folder();
    assert_int_equal(apply_to_profile(names, "", "")->state, HEAPSQL_BINARY_MISSING);
    const char *path = place_program("app");
    assert_int_equal(apply_to_profile(names, "", "'known_function'\n")->state, HEAPSQL_BINARY_FOUND);
    place_text("app", "overwritten in place");
    assert_int_equal(apply_to_profile(names, "", "")->state, HEAPSQL_BINARY_MISSING);
    heapsql_names_free(names);
    assert_ok(unlink(path) | unlink(earlier));
}

TEST(finding_changes_nothing_and_its_packets_do)
{
    const char *path = place_program("app");
    heapsql_names *names = search_folder();
    heapsql *h = load_profile("");
    heapsql_cancel(h);
    assert_ok(heapsql_find_symbols(h, names, HEAPSQL_TELL_DOUBTS));
    assert_rows(h, SYMBOL_SQL, "");
    const void *packets;
    size_t size;
    assert_ok(heapsql_names_packets(names, HEAPSQL_SYMBOL_PACKETS, &packets, &size));
    assert_ok(heapsql_annotate(h, packets, size));
    assert_rows(h, SYMBOL_SQL, "'known_function'\n");
    heapsql_close(h);
    heapsql_names_free(names);
    assert_ok(unlink(path));
}

TEST(a_mapping_is_read_once_and_a_bad_one_is_left_out)
{
    heapsql_names *names = search_folder();
    assert_ok(
        heapsql_names_add_mapping(names, NULL, place_text("map", "app.Cache -> a:\n void put() -> b\n")));
    assert_int_equal(
        heapsql_names_add_mapping(names, "", place_text("map", "app.Bad -> a:\n void no() -> b\n?\n")),
        HEAPSQL_FORMAT);
    assert_non_null(strstr(heapsql_names_message(names), "line 3"));
    assert_ok(unlink(in_folder("map")));
    for (int round = 0; round < 2; round++) {
        heapsql *h = load_bytes(hs_text("a.b 5\n"));
        assert_ok(heapsql_apply_names(h, names, HEAPSQL_TELL_DOUBTS));
        assert_rows(h, FRAME_SQL, "'app.Cache.put'\n");
        heapsql_close(h);
    }
    assert_string_equal(heapsql_names_file(names, 0), in_folder("map"));
    assert_null(heapsql_names_file(names, 1));
    heapsql_names_free(names);
}

TEST(mistakes_are_refused)
{
    heapsql_names *names = search_folder();
    assert_int_equal(heapsql_names_add_place(names, HEAPSQL_PLACE_TREE, in_folder("missing")), HEAPSQL_IO);
    assert_ok(heapsql_names_add_place(names, HEAPSQL_PLACE_OPTIONAL_TREE, in_folder("missing")));
    assert_int_equal(heapsql_names_add_place(names, HEAPSQL_PLACE_TREE, NULL), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_names_add_place(names, HEAPSQL_PLACE_OWN_PATHS, folder), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_names_add_mapping(names, NULL, folder), HEAPSQL_IO);

    heapsql *h = open_handle(0);
    assert_int_equal(heapsql_apply_names(h, names, HEAPSQL_TELL_DOUBTS), HEAPSQL_MISUSE);
    assert_ok(heapsql_finish(h));
    assert_int_equal(heapsql_apply_names(h, NULL, HEAPSQL_TELL_DOUBTS), HEAPSQL_MISUSE);
    heapsql *session;
    assert_ok(heapsql_open_session(h, &session));
    assert_int_equal(heapsql_apply_names(h, names, HEAPSQL_TELL_DOUBTS), HEAPSQL_MISUSE);
    assert_ok(heapsql_find_symbols(session, names, HEAPSQL_TELL_DOUBTS));
    heapsql_close(h);
    assert_ok(heapsql_apply_names(session, names, HEAPSQL_TELL_DOUBTS));
    heapsql_close(session);
    heapsql_names_free(names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_search_says_what_became_of_each_binary),
        CASE(a_folder_is_indexed_once),
        CASE(a_folder_that_has_changed_is_indexed_again),
        CASE(finding_changes_nothing_and_its_packets_do),
        CASE(a_mapping_is_read_once_and_a_bad_one_is_left_out),
        CASE(mistakes_are_refused),
    };
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
