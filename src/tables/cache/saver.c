#include "tables/cache/saver.h"

#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"

enum { CANCEL_POLL_NANOSECONDS = 10 * 1000 * 1000, SECOND = 1000 * 1000 * 1000 };

void hs_saver_open(struct hs_saver *saver)
{
    *saver = (struct hs_saver){
        .folder = -1, .fd = -1, .process = getpid(), .lock = PTHREAD_MUTEX_INITIALIZER, .has_stopped = true};
    hs_env_init(&saver->env, 0);
    saver->pool = hs_pool_new(&saver->env);
}

void hs_resume_saving(struct hs_saver *saver, struct hs_index_end end)
{
    saver->end = end;
    saver->has_stopped = false;
}

void hs_remove_index(const struct hs_saver *saver)
{
    struct stat own;
    struct stat named;
    if (fstat(saver->fd, &own) == 0 &&
        fstatat(saver->folder, saver->name, &named, AT_SYMLINK_NOFOLLOW) == 0 && own.st_ino == named.st_ino)
        unlinkat(saver->folder, saver->name, 0);
}

void hs_begin_saving(struct hs_saver *saver, const struct hs_index_preamble *preamble, uint32_t section_count)
{
    if (!hs_may_write_up_to(sizeof *preamble))
        return;
    saver->fd = openat(saver->folder, saver->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (saver->fd < 0)
        return;
    saver->missing_sections = section_count;
    /* Whoever has the lock of an empty file only looks at it. */
    if (flock(saver->fd, LOCK_EX) == 0 && hs_write_at(saver->fd, 0, preamble, sizeof *preamble) == 0)
        hs_resume_saving(saver, hs_end_of_preamble(preamble));
    else
        hs_remove_index(saver);
}

static hs_status write_head(struct hs_buffer *head, const struct hs_save_order *order)
{
    hs_buffer_add(head, hs_bytes_at(order->name, strlen(order->name) + 1));
    for (uint32_t i = 0; i < order->string_count; i++) {
        const struct hs_string_entry *string = &order->strings[i];
        hs_buffer_add(head, hs_bytes_at(&string->size, sizeof string->size));
        hs_buffer_add(head, hs_bytes_at(string->data, string->size));
    }
    return head->status;
}

/* The file is locked. If another process has added to it, the strings of the two do not go together. */
static bool append(struct hs_saver *saver, struct hs_pool *scratch, const struct hs_save_order *order)
{
    struct stat status;
    if (fstat(saver->fd, &status) != 0 || !status.st_nlink || (uint64_t)status.st_size != saver->end.offset)
        return false;
    struct hs_image image;
    struct hs_buffer head = hs_buffer_new(scratch);
    if (write_head(&head, order) != HS_OK ||
        (order->value && hs_take_image(scratch, order->layout, order->value, &image) != HS_OK))
        return false;
    const struct hs_new_section section = {order->variant, hs_buffer_bytes(&head),
                                           order->value ? &image : NULL, order->source, order->source_size};
    if (!hs_make_room_in_cache(scratch, saver->folder, saver->name, hs_offset_after(saver->end, &section)))
        return false;
    if (hs_write_section(scratch, saver->fd, &section, &saver->end) == HS_OK)
        return true;
    if (ftruncate(saver->fd, (off_t)saver->end.offset) != 0)
        hs_remove_index(saver);
    return false;
}

static bool carry_out(struct hs_saver *saver, const struct hs_save_order *order)
{
    /* Others hold the lock only for a moment, unless they write, and then this process is too late. */
    enum { TRIES = 5 };
    for (int tries = 0; flock(saver->fd, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (tries == TRIES)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = CANCEL_POLL_NANOSECONDS}, NULL);
    }
    struct hs_pool scratch = hs_pool_new(&saver->env);
    bool is_saved = append(saver, &scratch, order);
    hs_pool_clear(&scratch);
    if (saver->missing_sections && is_saved)
        saver->missing_sections--;
    else if (saver->missing_sections)
        hs_remove_index(saver);
    if (!saver->missing_sections)
        flock(saver->fd, LOCK_UN);
    return is_saved;
}

static void *carry_out_all(void *argument)
{
    struct hs_saver *saver = argument;
    pthread_mutex_lock(&saver->lock);
    while (!saver->has_stopped && saver->next_order < saver->orders.count) {
        const struct hs_save_order order = saver->orders.at[saver->next_order++];
        pthread_mutex_unlock(&saver->lock);
        bool is_saved = carry_out(saver, &order);
        pthread_mutex_lock(&saver->lock);
        saver->has_stopped |= !is_saved;
    }
    saver->is_thread_busy = false;
    pthread_mutex_unlock(&saver->lock);
    return NULL;
}

void hs_order_saving(struct hs_saver *saver, struct hs_save_order order)
{
    if (saver->process != getpid())
        return;
    pthread_mutex_lock(&saver->lock);
    order.name = saver->has_stopped ? NULL : hs_arena_copy(&saver->pool, &saver->names, hs_text(order.name));
    saver->has_stopped = !order.name || HS_PUSH(&saver->pool, &saver->orders, order) != HS_OK;
    if (!saver->has_stopped && !saver->is_thread_busy && saver->may_start_thread) {
        if (saver->has_thread)
            pthread_join(saver->thread, NULL);
        saver->is_thread_busy = saver->has_thread =
            hs_start_thread(&saver->thread, HS_SHALLOW_STACK, carry_out_all, saver);
    }
    pthread_mutex_unlock(&saver->lock);
}

void hs_stop_saving(struct hs_saver *saver)
{
    if (saver->process != getpid())
        return;
    pthread_mutex_lock(&saver->lock);
    saver->has_stopped = true;
    pthread_mutex_unlock(&saver->lock);
}

static bool has_joined_in_a_moment(pthread_t thread)
{
    struct timespec until = {0};
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += CANCEL_POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

void hs_finish_saving(struct hs_saver *saver, struct hs_env *caller)
{
    if (saver->process != getpid())
        return;
    while (saver->has_thread && !has_joined_in_a_moment(saver->thread))
        if (hs_check_cancelled(caller) != HS_OK)
            saver->env.cancelled = true;
    saver->has_thread = false;
    saver->env.caller = caller;
    carry_out_all(saver);
    saver->env.caller = NULL;
}

void hs_saver_close(struct hs_saver *saver)
{
    if (saver->missing_sections && saver->process == getpid())
        hs_remove_index(saver);
    if (saver->fd >= 0)
        close(saver->fd);
    if (saver->folder >= 0)
        close(saver->folder);
    hs_pool_clear(&saver->pool);
}
