#include "tables/cache/key.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum { SAMPLES = 64, SAMPLE_BYTES = 4096 };

/* How far a file's times may lag: by a tick of the kernel's clock, or on old file systems by two seconds. */
static const int64_t SECOND = 1000000000;
static const int64_t FINE_TICK = 20000000;
static const int64_t COARSE_TICK = 2000000000;

/* A second write within the tick of the first leaves the times as they are. So the tick must be over before
 * the first byte is read. */
static bool outwait_tick(const struct hs_file_identity *file)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t age = hs_wrapping_subtract(now.tv_sec * SECOND + now.tv_nsec, file->changed);
    if (file->changed % SECOND == 0)
        return age > COARSE_TICK || age < -COARSE_TICK;
    return age > FINE_TICK || age < -FINE_TICK ||
           nanosleep(&(struct timespec){.tv_nsec = FINE_TICK - age}, NULL) == 0;
}

static bool sample(int input, uint64_t size, uint64_t *checksum)
{
    uint8_t bytes[SAMPLE_BYTES];
    const size_t length = (size_t)HS_MIN(size, sizeof bytes);
    *checksum = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        if (hs_read_at(input, (size - length) * i / (SAMPLES - 1), bytes, length) != 0)
            return false;
        *checksum = hs_checksum(*checksum, hs_bytes_at(bytes, length));
    }
    return true;
}

bool hs_describe_input(int input, uint64_t least_size, uint64_t options, struct hs_index_preamble *preamble)
{
    struct stat status;
    if (fstat(input, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_nlink)
        return false;
    const off_t start = lseek(input, 0, SEEK_CUR);
    if (start < 0 || start >= status.st_size || (uint64_t)(status.st_size - start) < least_size)
        return false;
    *preamble = (struct hs_index_preamble){
        HS_INDEX_MAGIC, .key = {hs_identity_of(&status), (uint64_t)start, options,
                                .sources = hs_checksum(sizeof(void *), hs_text(hs_sources_checksum))}};
    char link[sizeof "/proc/self/fd/2147483647"];
    snprintf(link, sizeof link, "/proc/self/fd/%d", input);
    return readlink(link, preamble->path, sizeof preamble->path - 1) > 0 &&
           outwait_tick(&preamble->key.input) &&
           sample(input, preamble->key.input.size, &preamble->key.sample);
}

bool hs_is_input_unchanged(int input, const struct hs_index_key *key)
{
    struct stat status;
    if (fstat(input, &status) != 0)
        return false;
    const struct hs_file_identity now = hs_identity_of(&status);
    return memcmp(&now, &key->input, sizeof now) == 0;
}
