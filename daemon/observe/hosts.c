#include "daemon/observe/hosts.h"

#include <string.h>

/* Of the host in "HOST", "HOST:PORT" or "[IPV6]:PORT", without a final dot. */
static size_t host_length(const char *text, size_t length) {
    size_t end = length;
    while (end && strchr("0123456789", text[end - 1])) end--;
    if (end && text[end - 1] == ':') length = end - 1;
    return length - (length && text[length - 1] == '.');
}

static bool is_listed(const char *host, size_t length, const char *list) {
    while (*(list += strspn(list, ", "))) {
        const size_t size = strcspn(list, ", ");
        if (host_length(list, size) == length && !strncasecmp(host, list, length)) return true;
        list += size;
    }
    return false;
}

/* A socket that takes both families gives an IPv4 address as [::ffff:A.B.C.D]. */
static bool is_mapped(const char *host, size_t length, const char *local) {
    static const char prefix[] = "[::ffff:";
    if (strncmp(local, prefix, strlen(prefix)) != 0) return false;
    local += strlen(prefix);
    return strcspn(local, "]") == length && !strncmp(host, local, length);
}

bool pt_host_is_allowed(const char *header, const char *local, const char *list) {
    if (!header) return true;
    const size_t length = host_length(header, strlen(header));
    return length && (is_listed(header, length, "localhost 127.0.0.1 [::1]") ||
                      is_listed(header, length, local) || is_mapped(header, length, local) ||
                      is_listed(header, length, list));
}
