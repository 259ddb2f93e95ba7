#include "tables/cache/format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "base/parallel.h"

/* A payload's check is the sum of those of its pieces, which end at multiples of PIECE in the file. */
enum { PIECE = 2 << 20, ALIGNMENT = HS_BLOCK_HEADER };

static int64_t nanoseconds(struct timespec time)
{
    return hs_wrapping_add(hs_wrapping_multiply(time.tv_sec, 1000000000), time.tv_nsec);
}

struct hs_file_identity hs_identity_of(const struct stat *status)
{
    return (struct hs_file_identity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                                     nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
}

uint64_t hs_checksum(uint64_t seed, struct hs_bytes bytes)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

static uint64_t aligned(uint64_t offset)
{
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

struct hs_index_end hs_end_of_preamble(const struct hs_index_preamble *preamble)
{
    return (struct hs_index_end){sizeof *preamble, hs_checksum(0, hs_bytes_at(preamble, sizeof *preamble))};
}

static uint64_t check_of(struct hs_section_header header, struct hs_bytes head, uint64_t earlier)
{
    header.check = earlier;
    return hs_checksum(hs_checksum(0, hs_bytes_at(&header, sizeof header)), head);
}

static uint64_t payload_offset(struct hs_index_end end, uint64_t head_size)
{
    return aligned(end.offset + sizeof(struct hs_section_header) + head_size);
}

bool hs_read_section(int fd, struct hs_bytes file, struct hs_index_end *end, struct hs_saved_section *section)
{
    struct hs_section_header header;
    struct hs_bytes rest = hs_skip(file, end->offset);
    if (rest.size < sizeof header || hs_read_at(fd, end->offset, &header, sizeof header) != 0 ||
        !header.head_size)
        return false;
    struct hs_bytes head = hs_head(hs_skip(rest, sizeof header), header.head_size);
    uint64_t start = payload_offset(*end, head.size);
    if (start > file.size || header.payload_size > file.size - start ||
        header.check != check_of(header, head, end->check))
        return false;
    const char *name = (const char *)head.data;
    *section =
        (struct hs_saved_section){header.variant, header.payload_check, name, hs_skip(head, strlen(name) + 1),
                                  hs_bytes_at(file.data + start, header.payload_size)};
    *end = (struct hs_index_end){start + header.payload_size, header.check};
    return true;
}

struct checking {
    struct hs_bytes file;
    uint64_t begin, end;
    atomic_uint_least64_t sum;
};

static hs_status check_piece(void *context, uint32_t item, struct hs_worker *worker)
{
    (void)worker;
    struct checking *checking = context;
    const uint64_t piece = checking->begin / PIECE + item;
    const uint64_t begin = HS_MAX(piece * PIECE, checking->begin);
    const uint64_t end = HS_MIN((piece + 1) * PIECE, checking->end);
    checking->sum += XXH3_64bits(checking->file.data + begin, end - begin) * (2 * piece + 1);
    return HS_OK;
}

hs_status hs_check_payload(struct hs_env *env, struct hs_bytes file, const struct hs_saved_section *section,
                           bool *is_sound)
{
    const uint64_t begin = (uint64_t)(section->payload.data - file.data);
    struct checking checking = {file, begin, begin + section->payload.size};
    const uint64_t pieces = section->payload.size ? (checking.end - 1) / PIECE + 1 - begin / PIECE : 0;
    struct hs_pool unused = hs_pool_new(env);
    HS_TRY(hs_parallel_for(&unused, (uint32_t)pieces, check_piece, &checking));
    *is_sound = checking.sum == section->payload_check;
    return HS_OK;
}

static uint64_t payload_size(const struct hs_new_section *section)
{
    if (!section->image)
        return section->source_size;
    uint64_t size = 0;
    for (uint32_t i = 0; i < section->image->blocks.count; i++)
        size += hs_room_in_image(section->image->blocks.at[i].size);
    return size;
}

uint64_t hs_offset_after(struct hs_index_end end, const struct hs_new_section *section)
{
    return payload_offset(end, section->head.size) + payload_size(section);
}

struct writer {
    XXH3_state_t piece;
    struct hs_env *env;
    int fd;
    uint64_t offset, end, sum;
};

static hs_status write_at(const struct writer *writer, uint64_t offset, struct hs_bytes bytes)
{
    int error = hs_write_at(writer->fd, offset, bytes.data, bytes.size);
    return error ? hs_fail_io(writer->env, "cannot write", error) : hs_check_cancelled(writer->env);
}

static hs_status add(struct writer *writer, struct hs_bytes bytes)
{
    while (bytes.size) {
        const uint64_t piece = writer->offset / PIECE;
        struct hs_bytes part = hs_head(bytes, PIECE - writer->offset % PIECE);
        XXH3_64bits_update(&writer->piece, part.data, part.size);
        HS_TRY(write_at(writer, writer->offset, part));
        writer->offset += part.size;
        bytes = hs_skip(bytes, part.size);
        if (writer->offset % PIECE == 0 || writer->offset == writer->end) {
            writer->sum += XXH3_64bits_digest(&writer->piece) * (2 * piece + 1);
            XXH3_64bits_reset(&writer->piece);
        }
    }
    return HS_OK;
}

static hs_status add_image(struct writer *writer, const struct hs_image *image)
{
    static const uint8_t padding[ALIGNMENT];
    for (uint32_t i = 0; i < image->blocks.count; i++) {
        const struct hs_bytes block = image->blocks.at[i];
        _Alignas(max_align_t) uint8_t header[HS_BLOCK_HEADER];
        hs_head_borrowed_block(header + sizeof header, block.size);
        HS_TRY(add(writer, hs_bytes_at(header, sizeof header)));
        HS_TRY(add(writer, block));
        HS_TRY(add(writer, hs_bytes_at(padding, hs_room_in_image(block.size) - sizeof header - block.size)));
    }
    return HS_OK;
}

static hs_status add_file(struct writer *writer, struct hs_pool *scratch, int source, uint64_t size)
{
    uint8_t *buffer = hs_realloc(scratch, NULL, PIECE, 1);
    if (!buffer)
        return HS_NOMEM;
    for (uint64_t done = 0, part = 0; done < size; done += part) {
        part = HS_MIN(size - done, PIECE - writer->offset % PIECE);
        HS_TRY(hs_read_status(writer->env, hs_read_at(source, done, buffer, part)));
        HS_TRY(add(writer, hs_bytes_at(buffer, part)));
    }
    return HS_OK;
}

hs_status hs_write_section(struct hs_pool *scratch, int fd, const struct hs_new_section *section,
                           struct hs_index_end *end)
{
    struct writer writer = {.env = scratch->env,
                            .fd = fd,
                            .offset = payload_offset(*end, section->head.size),
                            .end = hs_offset_after(*end, section)};
    XXH3_64bits_reset(&writer.piece);
    HS_TRY(section->image ? add_image(&writer, section->image)
                          : add_file(&writer, scratch, section->source, section->source_size));
    struct hs_section_header header = {0, section->variant, section->head.size, payload_size(section),
                                       writer.sum};
    header.check = check_of(header, section->head, end->check);
    HS_TRY(write_at(&writer, end->offset + sizeof header, section->head));
    HS_TRY(write_at(&writer, end->offset, hs_bytes_at(&header, sizeof header)));
    *end = (struct hs_index_end){writer.end, header.check};
    return HS_OK;
}
