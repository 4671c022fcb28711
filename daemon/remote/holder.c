#include "daemon/remote/holder.h"

#include "base/parse.h"

#define PREFIX "uid:"

static bool looks_like_user(const char *name)
{
    name += strspn(name, " \t");
    if (strncasecmp(name, "uid", strlen("uid")) != 0)
        return false;
    name += strlen("uid");
    name += strspn(name, " \t");
    return *name == ':' || *name == '=';
}

static bool read_uid(const char *name, uint64_t *uid)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
           parse_u64(name + strlen(PREFIX), uid) == 0 && *uid < UINT32_MAX;
}

void holder_identify(const struct tls_channel *channel, struct peer *peer)
{
    struct buf name = {0};
    peer->kind = PEER_REMOTE_ADMIN;
    peer->uid = REMOTE_ADMIN_UID;

    int rc;
    for (size_t n = 0; (rc = tls_channel_peer_name(channel, n, &name)) > 0; n++, buf_clear(&name)) {
        const char *text = buf_text(&name);
        uint64_t uid;
        if (strlen(text) == name.len && !looks_like_user(text))
            continue;
        if (strlen(text) != name.len || peer->kind != PEER_REMOTE_ADMIN || !read_uid(text, &uid))
            break;
        peer->kind = PEER_REMOTE_USER;
        peer->uid = (int64_t)uid;
    }
    if (rc != 0)
        peer->kind = PEER_MISNAMED;
    buf_free(&name);
}
