#include "daemon/refusals.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/clock.h"
#include "daemon/log.h"

enum {
    REMEMBERED_MAX = 256,
};

static const char *const news[REFUSAL_KINDS] = {
    [REFUSAL_CONNECTION] = "has as many connections as user-connections allows: more are refused",
    [REFUSAL_QUERY] = "has as many queries under way as user-queries allows: more are refused",
    [REFUSAL_DEFINITION] =
        "has reached a limit on names and shapes: more are folded, with counts and time kept",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct latest {
    int64_t uid;
    int64_t quiet_until_ns;
} latest[REFUSAL_KINDS][REMEMBERED_MAX];

/* The user's own, or else the one that has been quiet for longest. */
static struct latest *slot_for(struct latest *slots, int64_t uid)
{
    struct latest *oldest = slots;
    for (struct latest *at = slots; at < slots + REMEMBERED_MAX; at++) {
        if (at->uid == uid)
            return at;
        if (at->quiet_until_ns < oldest->quiet_until_ns)
            oldest = at;
    }
    return oldest;
}

void refusal_note(enum refusal kind, int64_t uid)
{
    int64_t now_ns = clock_steady_ns();
    pthread_mutex_lock(&lock);
    struct latest *slot = slot_for(latest[kind], uid);
    bool is_news = slot->uid != uid || now_ns >= slot->quiet_until_ns;
    *slot = (struct latest){uid, now_ns + NS_PER_HOUR};
    pthread_mutex_unlock(&lock);
    if (is_news)
        log_line(LOG_LEVEL_WARNING, "uid %" PRId64 " %s", uid, news[kind]);
}
