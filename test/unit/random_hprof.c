#include "random_hprof.h"

#include "random.h"
#include "tables/hprof_format.h"
#include "testing.h"

/* Names, which are also classes up to CLASS_END. The last of those has no record. */
enum { OBJECT = 1, NODE, WEAK, REFERENCE, OBJECTS, BYTES, UNDESCRIBED, CLASS_END };
enum { NEXT = CLASS_END, REFERENT, COUNT, APP, ZYGOTE, NAME_END };
enum { CLASS_ADDRESS = 1 << 16, FIRST_ADDRESS = 1 << 20, SEGMENT = 0x1c, HEAP = 0xfe };

struct writer {
    struct hs_buffer file, segment;
    unsigned id_size;
    bool is_android, odd;
    uint32_t mean_segment_records, count;
    uint64_t *ids;
};

static void add_number(struct hs_buffer *out, uint64_t value, unsigned size)
{
    while (size--)
        hs_buffer_add(out, hs_bytes_at(&(uint8_t){size < 8 ? (uint8_t)(value >> 8 * size) : 0}, 1));
}

static bool oddly(const struct writer *writer, uint32_t one_in_how_many)
{
    return writer->odd && one_in(one_in_how_many);
}

static uint64_t class_id(unsigned class)
{
    return CLASS_ADDRESS + 64 * (uint64_t) class;
}

static void begin_record(struct writer *writer, unsigned tag, size_t size)
{
    add_number(&writer->file, tag, 1);
    add_number(&writer->file, size, 4 + 4);
}

static void add_names(struct writer *writer)
{
    static const char *const names[NAME_END] = {NULL,
                                                "java/lang/Object",
                                                "Node",
                                                "java/lang/ref/WeakReference",
                                                "java/lang/ref/Reference",
                                                "[Ljava/lang/Object;",
                                                "[B",
                                                "Undescribed",
                                                "next",
                                                "referent",
                                                "count",
                                                "app",
                                                "zygote"};
    for (unsigned name = OBJECT; name < NAME_END; name++) {
        begin_record(writer, 0x01, writer->id_size + strlen(names[name]));
        add_number(&writer->file, name, writer->id_size);
        hs_buffer_add_text(&writer->file, names[name]);
    }
    for (unsigned class = OBJECT; class < CLASS_END; class ++) {
        begin_record(writer, 0x02, 8 + 2 * writer->id_size);
        add_number(&writer->file, class, 4);
        add_number(&writer->file, class_id(class), writer->id_size);
        add_number(&writer->file, class, 4 + writer->id_size);
    }
}

static void end_segment(struct writer *writer)
{
    const struct hs_bytes body = bytes_of(&writer->segment);
    const size_t length = oddly(writer, 200) ? 0 : body.size - (body.size && oddly(writer, 200));
    begin_record(writer, SEGMENT, length);
    hs_buffer_add(&writer->file, body);
    hs_buffer_reset(&writer->segment);
    if (oddly(writer, 100))
        begin_record(writer, one_in(4) ? 0x2c : 0x07, 0);
}

static void begin_object(struct writer *writer, unsigned tag, uint64_t id)
{
    add_number(&writer->segment, tag, 1);
    add_number(&writer->segment, id, writer->id_size);
    add_number(&writer->segment, 1, 4);
}

static void add_class(struct writer *writer, unsigned class)
{
    struct hs_buffer *out = &writer->segment;
    const unsigned fields = class == NODE ? 3 : class == REFERENCE;
    begin_object(writer, HS_HPROF_CLASS, class_id(class));
    add_number(out, class == OBJECT ? 0 : class_id(class == WEAK ? REFERENCE : OBJECT), writer->id_size);
    add_number(out, 16, 5 * writer->id_size + 4);
    add_number(out, fields, 2 + 2 + 2);
    for (unsigned i = 0; i < fields; i++) {
        add_number(out, class == NODE ? NEXT + i : REFERENT, writer->id_size);
        add_number(out, i == 2 ? HS_JAVA_INT : HS_JAVA_OBJECT, 1);
    }
}

static void add_target(struct writer *writer, uint32_t nulls_per_target)
{
    const uint64_t id = writer->ids[random_below(writer->count)];
    add_number(&writer->segment, one_in(1 + nulls_per_target) ? id + oddly(writer, 30) : 0, writer->id_size);
}

static void add_instance(struct writer *writer, uint64_t id)
{
    const unsigned class = oddly(writer, 50) ? OBJECT + random_below(CLASS_END) : one_in(8) ? WEAK : NODE;
    const unsigned references = oddly(writer, 50) ? random_below(4) : class == NODE ? 2 : class == WEAK;
    const unsigned values = class == NODE && !oddly(writer, 50) ? 4 : 0;
    begin_object(writer, HS_HPROF_INSTANCE, id);
    add_number(&writer->segment, class_id(class), writer->id_size);
    add_number(&writer->segment, references * writer->id_size + values, 4);
    for (unsigned i = 0; i < references; i++)
        add_target(writer, 1);
    add_number(&writer->segment, random_bits(), values);
}

static void add_object_array(struct writer *writer, uint64_t id)
{
    const uint32_t length = random_below(one_in(20) ? 400 : 6);
    const uint32_t nulls_per_target = one_in(4) ? 60 : random_below(2);
    begin_object(writer, HS_HPROF_OBJECT_ARRAY, id);
    add_number(&writer->segment, length, 4);
    add_number(&writer->segment, class_id(oddly(writer, 50) ? NODE : OBJECTS), writer->id_size);
    for (uint32_t i = 0; i < length; i++)
        add_target(writer, nulls_per_target);
}

/* Some hold records, as when a program has read a dump. */
static void add_byte_array(struct writer *writer, uint64_t id)
{
    const struct hs_bytes so_far = bytes_of(&writer->file);
    const struct hs_bytes content = one_in(30) ? hs_skip(so_far, so_far.size - HS_MIN(so_far.size, 1000))
                                               : random_bytes(one_in(1000) ? 40000 : random_below(20));
    const bool is_stripped = oddly(writer, 50);
    begin_object(writer, is_stripped ? HS_HPROF_ARRAY_WITHOUT_DATA : HS_HPROF_PRIMITIVE_ARRAY, id);
    add_number(&writer->segment, content.size, 4);
    add_number(&writer->segment, is_stripped ? HS_JAVA_BOOLEAN + random_below(8) : HS_JAVA_BYTE, 1);
    hs_buffer_add(&writer->segment, hs_head(content, is_stripped ? 0 : content.size));
}

static void add_others(struct writer *writer)
{
    if (one_in(20)) {
        add_number(&writer->segment, 0x03, 1); /* A root in a frame. */
        add_target(writer, 0);
        add_number(&writer->segment, hs_pair(random_below(3), 0), 8);
    }
    if (writer->is_android && one_in(40)) {
        add_number(&writer->segment, HEAP, 1);
        add_number(&writer->segment, APP + random_below(2), 4 + writer->id_size);
    }
    if (oddly(writer, 500))
        add_class(writer, OBJECT + random_below(UNDESCRIBED - 1));
    if (writer->mean_segment_records < 100 && oddly(writer, 500))
        hs_buffer_add(&writer->segment, random_bytes(1 + random_below(12)));
}

static void choose_ids(struct writer *writer)
{
    static const uint32_t steps[] = {1, 8, 16, 4096};
    const uint32_t step = RANDOM_ITEM(steps);
    const bool is_shuffled = one_in(3);
    writer->ids = scratch_array(writer->count, sizeof *writer->ids);
    for (uint64_t i = 0, id = FIRST_ADDRESS; i < writer->count; i++) {
        const uint32_t other = is_shuffled || one_in(200) ? random_below(i + 1) : (uint32_t)i;
        writer->ids[i] = writer->ids[other];
        writer->ids[other] = id += (uint64_t)step * (1 + random_below(4));
    }
}

struct hs_bytes random_hprof(uint32_t objects, bool odd)
{
    static const uint32_t segment_records[] = {1, 10, 90, UINT32_MAX};
    struct writer writer = {new_buffer(), new_buffer(), one_in(2) ? 4 : 8, .odd = odd, .count = objects};
    writer.is_android = one_in(3);
    writer.mean_segment_records = RANDOM_ITEM(segment_records);
    const bool has_repeats = oddly(&writer, 2);
    choose_ids(&writer);
    hs_buffer_add_text(&writer.file, writer.is_android ? "JAVA PROFILE 1.0.3" : "JAVA PROFILE 1.0.2");
    add_number(&writer.file, writer.id_size, 1 + 4);
    add_number(&writer.file, 1, 8);
    add_names(&writer);
    for (unsigned class = OBJECT; class < UNDESCRIBED; class ++)
        add_class(&writer, class);
    for (uint32_t i = 0; i < objects; i++) {
        const uint64_t id = writer.ids[has_repeats && one_in(20) ? random_below(objects) : i];
        (one_in(5) ? add_byte_array : one_in(5) ? add_object_array : add_instance)(&writer, id);
        add_others(&writer);
        if (one_in(writer.mean_segment_records))
            end_segment(&writer);
    }
    end_segment(&writer);
    begin_record(&writer, 0x2c, 0);
    const struct hs_bytes file = bytes_of(&writer.file);
    return hs_head(file, file.size - (oddly(&writer, 4) ? random_below(file.size / 4) : 0));
}
