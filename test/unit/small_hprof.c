#include "small_hprof.h"

#include "tables/hprof_format.h"
#include "testing.h"

/* Each is the id of a name. The first five are also those of classes, times ID_STEP. */
enum { OBJECT = 1, STRING, BYTES, OBJECTS, LAMBDA, VALUE, CODER, ARGUMENT, ROOT, FIRST_OBJECT };
enum { ID_SIZE = 8, ID_STEP = 64, OBJECTS_PER_STRING = 3 };

static void add_number(struct hs_buffer *out, uint64_t value, unsigned size)
{
    while (size--)
        hs_buffer_add(out,
                      hs_bytes_at(&(uint8_t){size < sizeof value ? (uint8_t)(value >> 8 * size) : 0}, 1));
}

static void add_id(struct hs_buffer *out, uint64_t number)
{
    add_number(out, number * ID_STEP, ID_SIZE);
}

static void begin_record(struct hs_buffer *out, unsigned tag, size_t size)
{
    add_number(out, tag, 1);
    add_number(out, size, 4 + 4);
}

static void begin_object(struct hs_buffer *out, unsigned tag, uint64_t number)
{
    add_number(out, tag, 1);
    add_id(out, number);
    add_number(out, 0, 4);
}

static void add_names(struct hs_buffer *out)
{
    static const char *const names[] = {"java/lang/Object",
                                        "java/lang/String",
                                        "[B",
                                        "[Ljava/lang/Object;",
                                        "App$$Lambda$7+0x0800",
                                        "value",
                                        "coder",
                                        "arg$1"};
    for (unsigned name = OBJECT; name <= ARGUMENT; name++) {
        begin_record(out, 0x01, ID_SIZE + strlen(names[name - 1]));
        add_number(out, name, ID_SIZE);
        hs_buffer_add_text(out, names[name - 1]);
    }
    for (unsigned class = OBJECT; class <= LAMBDA; class ++) {
        begin_record(out, 0x02, 4 + ID_SIZE + 4 + ID_SIZE);
        add_number(out, class, 4);
        add_id(out, class);
        add_number(out, class, 4 + ID_SIZE);
    }
}

static void add_class(struct hs_buffer *out, unsigned class)
{
    unsigned fields = class == STRING ? 2 : class == LAMBDA;
    begin_object(out, HS_HPROF_CLASS, class);
    add_id(out, class == OBJECT ? 0 : OBJECT);
    add_number(out, fields ? ID_SIZE + fields - 1 : 0, 5 * ID_SIZE + 4);
    add_number(out, fields, 2 + 2 + 2);
    for (unsigned i = 0; i < fields; i++) {
        add_number(out, class == LAMBDA ? ARGUMENT : VALUE + i, ID_SIZE);
        add_number(out, i ? HS_JAVA_BYTE : HS_JAVA_OBJECT, 1);
    }
}

static void add_string(struct hs_buffer *out, uint64_t lambda, const char *text)
{
    begin_object(out, HS_HPROF_INSTANCE, lambda);
    add_id(out, LAMBDA);
    add_number(out, ID_SIZE, 4);
    add_id(out, lambda + 1);

    begin_object(out, HS_HPROF_INSTANCE, lambda + 1);
    add_id(out, STRING);
    add_number(out, ID_SIZE + 1, 4);
    add_id(out, lambda + 2);
    add_number(out, 0, 1);

    begin_object(out, HS_HPROF_PRIMITIVE_ARRAY, lambda + 2);
    add_number(out, strlen(text), 4);
    add_number(out, HS_JAVA_BYTE, 1);
    hs_buffer_add_text(out, text);
}

struct hs_bytes small_hprof(uint32_t strings)
{
    struct hs_buffer heap = new_buffer();
    add_number(&heap, 0xff, 1); /* A root of no known kind. */
    add_id(&heap, ROOT);
    for (unsigned class = OBJECT; class <= LAMBDA; class ++)
        add_class(&heap, class);
    begin_object(&heap, HS_HPROF_OBJECT_ARRAY, ROOT);
    add_number(&heap, strings, 4);
    add_id(&heap, OBJECTS);
    for (uint64_t i = 0; i < strings; i++)
        add_id(&heap, FIRST_OBJECT + OBJECTS_PER_STRING * i);
    for (uint64_t i = 0; i < strings; i++)
        add_string(&heap, FIRST_OBJECT + OBJECTS_PER_STRING * i,
                   format_text("text %d", (int)(i % SMALL_HPROF_TEXTS)));

    struct hs_buffer file = new_buffer();
    hs_buffer_add_text(&file, "JAVA PROFILE 1.0.2");
    add_number(&file, ID_SIZE, 1 + 4);
    add_number(&file, 1, 8);
    add_names(&file);
    begin_record(&file, 0x1c, bytes_of(&heap).size);
    hs_buffer_add(&file, bytes_of(&heap));
    begin_record(&file, 0x2c, 0);
    return bytes_of(&file);
}
