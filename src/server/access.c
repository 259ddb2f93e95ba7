#include "server/access.h"

#include "host/list.h"
#include "server/token.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <strings.h>

#define PERFETTO_ORIGINS "https://ui.perfetto.dev,http://localhost:10000,http://127.0.0.1:10000"
#define LOOPBACK_HOSTS "localhost,127.0.0.1,::1"

static bool is_listed(const char *word, const char *list)
{
    for (struct hs_bytes item; list_next(&list, &item);) {
        if (item.size == strlen(word) && strncasecmp(word, (const char *)item.data, item.size) == 0)
            return true;
    }
    return false;
}

/* Drops the brackets of an IPv6 address, and the port, which a tunnel may have changed. Returns false if the
 * header has another form. */
static bool read_host(const char *header, char host[NI_MAXHOST])
{
    bool is_bracketed = *header == '[';
    size_t size = strcspn(header + is_bracketed, is_bracketed ? "]" : ":");
    if (size >= NI_MAXHOST)
        return false;
    memcpy(host, header + is_bracketed, size);
    host[size] = '\0';
    const char *rest = header + is_bracketed + size;
    if (is_bracketed && *rest++ != ']')
        return false;
    return !*rest || (*rest == ':' && rest[1 + strspn(rest + 1, "0123456789")] == '\0');
}

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(strchr(host, ':') ? AF_INET6 : AF_INET, host, &address) == 1;
}

static bool allows_host(const struct access *access, const char *header)
{
    char host[NI_MAXHOST];
    return read_host(header, host) && (is_listed(host, LOOPBACK_HOSTS) || is_listed(host, access->hosts) ||
                                       (access->address && is_listed(host, access->address)) ||
                                       (access->accepts_addresses && is_address(host)));
}

/* A page's images and links come with no Origin. */
static bool is_from_no_other_site(struct caller caller)
{
    return !caller.fetch_site || is_listed(caller.fetch_site, "none,same-origin");
}

static bool allows_origin(const struct access *access, struct caller caller)
{
    if (caller.origin)
        return is_listed(caller.origin, PERFETTO_ORIGINS) || is_listed(caller.origin, access->origins);
    return is_from_no_other_site(caller);
}

bool access_is_from_own_page(struct caller caller)
{
    const struct access loopback = {.hosts = ""};
    return caller.host && allows_host(&loopback, caller.host) && is_from_no_other_site(caller) &&
           (!caller.origin || (hs_starts_with(hs_text(caller.origin), "http://") &&
                               strcasecmp(caller.origin + strlen("http://"), caller.host) == 0));
}

bool access_lacks_token(const struct access *access, struct caller caller)
{
    return access->token.bytes.count && !token_is_in(&access->token, caller.authorization);
}

const char *access_refusal(const struct access *access, struct caller caller)
{
    if (access_lacks_token(access, caller))
        return "the token is missing or wrong; see --token-file in 'heapsql help query'";
    if (!access->token.bytes.count && !caller.is_own_user)
        return "this server answers only the user who started it";
    if (caller.host && !allows_host(access, caller.host))
        return "Host not allowed; see --additional-hosts in 'heapsql help server'";
    return allows_origin(access, caller) ? NULL : "Origin not allowed";
}
