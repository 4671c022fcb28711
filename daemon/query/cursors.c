#include "daemon/query/cursors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void spell(uint64_t number, char name[CURSOR_SIZE])
{
    (void)snprintf(name, CURSOR_SIZE, "%016" PRIx64, number);
}

int cursor_make_name(char name[CURSOR_SIZE])
{
    uint64_t bits = 0;
    int rc = uv_random(NULL, NULL, &bits, sizeof(bits), 0, NULL);
    spell(bits, name);
    return rc;
}

void cursor_name_after(const char *name, char after[CURSOR_SIZE])
{
    spell(strtoull(name, NULL, 16) + 1, after);
}

static void drop(struct cursor *cursor)
{
    answer_free(cursor->answer);
    cursor->answer = NULL;
}

/* Counts a user's cursors, or only those that were left, and finds the oldest of them. */
static size_t count_of(struct cursors *cursors, int64_t uid, bool only_left, struct cursor **oldest)
{
    size_t count = 0;
    for (struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++) {
        if (!at->answer || at->peer.uid != uid || (only_left && at->peer.connection))
            continue;
        if (count++ == 0 || at->kept_ns < (*oldest)->kept_ns)
            *oldest = at;
    }
    return count;
}

/* Of one user, or of all for UNKNOWN. */
static size_t bytes_of(const struct cursors *cursors, int64_t uid)
{
    size_t bytes = 0;
    for (const struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++)
        if (at->answer && (uid == UNKNOWN || at->peer.uid == uid))
            bytes += at->bytes;
    return bytes;
}

/* Returns false if there is none. */
static bool drop_from_heaviest(struct cursors *cursors)
{
    struct cursor *chosen = NULL;
    size_t most = 0;
    for (struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++) {
        size_t bytes = at->answer ? bytes_of(cursors, at->peer.uid) : 0;
        if (bytes > most || (chosen && bytes == most && at->kept_ns < chosen->kept_ns)) {
            chosen = at;
            most = bytes;
        }
    }
    if (chosen)
        drop(chosen);
    return chosen != NULL;
}

int cursors_keep(struct cursors *cursors, struct answer *answer, const char *name,
                 const struct peer *peer, int64_t now_ns)
{
    struct cursor *oldest;
    if (count_of(cursors, peer->uid, false, &oldest) >= CURSORS_A_USER)
        return -EBUSY;

    /* No answer counts for less than its share, so with room in bytes there is a free slot. */
    size_t bytes = answer_bytes(answer) + CURSORS_BYTES_MAX / CURSORS_MAX;
    while (bytes_of(cursors, UNKNOWN) + bytes > CURSORS_BYTES_MAX && drop_from_heaviest(cursors))
        continue;

    struct cursor *at = cursors->slots;
    while (at->answer)
        at++;
    *at = (struct cursor){.answer = answer, .peer = *peer, .kept_ns = now_ns, .bytes = bytes};
    memcpy(at->name, name, CURSOR_SIZE);
    return 0;
}

static struct cursor *find(struct cursors *cursors, const char *name, int64_t uid)
{
    for (struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++)
        if (at->answer && at->peer.uid == uid && strcmp(at->name, name) == 0)
            return at;
    return NULL;
}

const struct answer *cursors_claim(struct cursors *cursors, const char *name,
                                   const struct peer *peer)
{
    struct cursor *cursor = find(cursors, name, peer->uid);
    if (!cursor || cursor->claimed || cursor->peer.kind != peer->kind)
        return NULL;
    cursor->claimed = true;
    cursor->peer = *peer;
    return cursor->answer;
}

struct answer *cursors_take(struct cursors *cursors, const char *name, int64_t uid)
{
    struct cursor *cursor = find(cursors, name, uid);
    if (!cursor)
        return NULL;
    struct answer *answer = cursor->answer;
    cursor->answer = NULL;
    return answer;
}

void cursors_leave(struct cursors *cursors, uint32_t connection, bool remote)
{
    for (struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++) {
        if (!at->answer || at->peer.connection != connection ||
            (at->peer.kind != PEER_LOCAL) != remote)
            continue;
        struct cursor *oldest = at;
        at->peer.connection = 0;
        if (count_of(cursors, at->peer.uid, true, &oldest) > LEFT_CURSORS_A_USER)
            drop(oldest);
    }
}

void cursors_expire(struct cursors *cursors, int64_t kept_ns)
{
    for (struct cursor *at = cursors->slots; at < cursors->slots + CURSORS_MAX; at++)
        if (at->answer && !at->claimed && at->kept_ns <= kept_ns)
            drop(at);
}
