/* TCP has no SO_PEERCRED, but the kernel lists every socket with its two addresses and its owner. */
#include "server/peer.h"

#include "base/lines.h"
#include "server/listeners.h"

#include <stdio.h>
#include <unistd.h>

/* The list is read in pieces, and a row can be missed while other sockets come and go. */
enum { TRIES = 3, LONGEST_ROW = 256, WORDS_BEFORE_UID = 4 };

enum owner { NOT_LISTED, OWN_USER, OTHER_USER };

/* As the kernel prints it: 32-bit words in the machine's byte order. An IPv6 socket can have an IPv4
 * address. */
static void append_address(struct hs_buffer *out, const union address *address, bool as_v6)
{
    uint32_t words[4] = {0, 0, htonl(UINT16_MAX), address->v4.sin_addr.s_addr};
    bool is_v6 = address->any.sa_family == AF_INET6;
    if (is_v6)
        memcpy(words, &address->v6.sin6_addr, sizeof words);
    for (size_t i = as_v6 ? 0 : HS_COUNT(words) - 1; i < HS_COUNT(words); i++)
        hs_buffer_format(out, "%08X", words[i]);
    hs_buffer_format(out, ":%04X ", ntohs(is_v6 ? address->v6.sin6_port : address->v4.sin_port));
}

/* A socket that its program has closed has no inode, and may be shown as root's whoever made it. */
static enum owner read_owner(struct hs_bytes rest)
{
    for (int i = 0; i < WORDS_BEFORE_UID; i++)
        hs_take_word(&rest);
    int64_t uid;
    int64_t timeout;
    int64_t inode;
    if (!hs_take_decimal(&rest, &uid) || !hs_take_decimal(&rest, &timeout) ||
        !hs_take_decimal(&rest, &inode) || !inode)
        return NOT_LISTED;
    return uid == geteuid() ? OWN_USER : OTHER_USER;
}

static enum owner find_owner(const union address *peer, const union address *own, bool as_v6)
{
    FILE *table = fopen(as_v6 ? "/proc/net/tcp6" : "/proc/net/tcp", "re");
    if (!table)
        return NOT_LISTED;
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_buffer ends = hs_buffer_new(&pool);
    hs_buffer_add_text(&ends, ": ");
    append_address(&ends, peer, as_v6);
    append_address(&ends, own, as_v6);
    enum owner owner = NOT_LISTED;
    for (char row[LONGEST_ROW]; owner == NOT_LISTED && fgets(row, sizeof row, table);) {
        const char *found = strstr(row, hs_buffer_string(&ends));
        if (found && ends.status == HS_OK)
            owner = read_owner(hs_text(found + ends.bytes.count));
    }
    hs_pool_clear(&pool);
    (void)fclose(table);
    return owner;
}

bool peer_is_own_user(int fd)
{
    union address peer = {0};
    union address own = {0};
    if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) != 0 ||
        getsockname(fd, &own.any, &(socklen_t){sizeof own}) != 0)
        return false;
    enum owner owner = NOT_LISTED;
    for (int i = 0; i < TRIES && owner == NOT_LISTED; i++) {
        if (peer.any.sa_family == AF_INET)
            owner = find_owner(&peer, &own, false);
        if (owner == NOT_LISTED)
            owner = find_owner(&peer, &own, true);
    }
    return owner == OWN_USER;
}
