#include "daemon/query/admins.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "daemon/faults.h"
#include "daemon/procfs.h"
#include "proto/record.h"

/* For so long a user who was taken out of the group can still see all. */
#define FINDING_LIFE_NS (10 * NS_PER_SECOND)
#define LOOKUP_PATIENCE_NS (2 * NS_PER_SECOND)

enum {
    FINDINGS = 64,
    USER_ENTRY_BYTES = 16 * 1024,
    GROUP_ENTRY_BYTES_MAX = 16 * 1024 * 1024, /* it lists all the members */
};

/* What the user and group databases say of one user. */
struct finding {
    int64_t uid;
    int64_t gid; /* the group's, or UNKNOWN if there is no such group */
    bool listed;
    int64_t until_ns;
};

struct admins {
    pthread_mutex_t lock;
    char group[LABEL_MAX + 1];
    uint64_t edition;
    struct finding findings[FINDINGS];

    /* Held through a lookup, so that a directory server that hangs takes one worker, not all. */
    pthread_mutex_t looking;
};

int admins_open(struct admins **out)
{
    *out = calloc(1, sizeof(**out));
    if (!*out)
        return -ENOMEM;
    pthread_mutex_init(&(*out)->lock, NULL);
    pthread_mutex_init(&(*out)->looking, NULL);
    (*out)->edition = 1;
    return 0;
}

void admins_close(struct admins *admins)
{
    if (!admins)
        return;
    pthread_mutex_destroy(&admins->looking);
    pthread_mutex_destroy(&admins->lock);
    free(admins);
}

void admins_set_group(struct admins *admins, const char *group)
{
    pthread_mutex_lock(&admins->lock);
    bool changed = strcmp(admins->group, group) != 0;
    admins->edition += changed;
    (void)snprintf(admins->group, sizeof(admins->group), "%s", group);
    memset(admins->findings, 0, sizeof(admins->findings));
    pthread_mutex_unlock(&admins->lock);
    if (changed)
        fault_clear(FAULT_ADMIN_GROUP, "admin-group has been changed");
}

uint64_t admins_edition(struct admins *admins)
{
    pthread_mutex_lock(&admins->lock);
    uint64_t edition = admins->edition;
    pthread_mutex_unlock(&admins->lock);
    return edition;
}

bool admins_always_include(int64_t uid)
{
    return uid == 0 || uid == geteuid();
}

static int64_t look_up_group(const char *name)
{
    uint64_t number;
    if (parse_u64(name, &number) == 0 && number < UINT32_MAX)
        return (int64_t)number;

    int64_t gid = UNKNOWN;
    int rc = ERANGE;
    for (size_t size = 4096; rc == ERANGE && size <= GROUP_ENTRY_BYTES_MAX; size *= 4) {
        struct group entry;
        struct group *found = NULL;
        char *memory = malloc(size);
        rc = memory ? getgrnam_r(name, &entry, memory, size, &found) : ENOMEM;
        if (found)
            gid = found->gr_gid;
        free(memory);
    }
    return gid;
}

static bool is_listed(uid_t uid, gid_t gid)
{
    char memory[USER_ENTRY_BYTES];
    struct passwd entry;
    struct passwd *user = NULL;
    if (getpwuid_r(uid, &entry, memory, sizeof(memory), &user) != 0 || !user)
        return false;

    int count = NGROUPS_MAX;
    gid_t *groups = malloc(NGROUPS_MAX * sizeof(*groups));
    bool listed = false;
    if (groups && getgrouplist(user->pw_name, user->pw_gid, groups, &count) >= 0)
        for (int i = 0; i < count; i++)
            listed |= groups[i] == gid;
    free(groups);
    return listed;
}

/* pthread_mutex_timedlock() would go by the wall clock, which can step. */
static bool wait_to_look(struct admins *admins)
{
    int64_t deadline_ns = clock_steady_ns() + LOOKUP_PATIENCE_NS;
    while (pthread_mutex_trylock(&admins->looking) != 0) {
        if (clock_steady_ns() >= deadline_ns)
            return false;
        uv_sleep(1);
    }
    return true;
}

/* Returns false if an earlier lookup is stuck. */
static bool look_up(struct admins *admins, const char *group, struct finding *finding)
{
    if (!wait_to_look(admins)) {
        fault_raise(FAULT_ADMIN_GROUP,
                    "the lookup of admin-group %s hangs, so its members see only their own", group);
        return false;
    }
    finding->gid = look_up_group(group);
    finding->listed =
        finding->gid != UNKNOWN && is_listed((uid_t)finding->uid, (gid_t)finding->gid);
    finding->until_ns = clock_steady_ns() + FINDING_LIFE_NS;
    pthread_mutex_unlock(&admins->looking);

    if (finding->gid == UNKNOWN)
        fault_raise(FAULT_ADMIN_GROUP,
                    "admin-group %s is not a group that kstatd can find: create it, or give its "
                    "number",
                    group);
    else
        fault_clear(FAULT_ADMIN_GROUP, "admin-group can be looked up again");
    return true;
}

/* Returns false if there is no group to be a member of. */
static bool find(struct admins *admins, int64_t uid, struct finding *finding)
{
    struct finding *kept = &admins->findings[uid % FINDINGS];
    char group[sizeof(admins->group)];

    pthread_mutex_lock(&admins->lock);
    uint64_t edition = admins->edition;
    memcpy(group, admins->group, sizeof(group));
    *finding = *kept;
    pthread_mutex_unlock(&admins->lock);
    if (!*group)
        return false;
    if (finding->uid == uid && clock_steady_ns() < finding->until_ns)
        return finding->gid != UNKNOWN;

    finding->uid = uid;
    if (!look_up(admins, group, finding))
        return false;
    pthread_mutex_lock(&admins->lock);
    if (admins->edition == edition)
        *kept = *finding;
    pthread_mutex_unlock(&admins->lock);
    return finding->gid != UNKNOWN;
}

/* nng does not give out the socket, so its supplementary groups cannot be asked for. */
static bool has_supplementary(const struct peer *peer, int64_t gid)
{
    struct buf status = {0};
    bool has = procfs_read_peer(peer, "status", &status) == 0 &&
               procfs_status_lists(buf_text(&status), "Groups", gid);
    buf_free(&status);
    return has;
}

bool admins_group_includes(struct admins *admins, const struct peer *peer)
{
    struct finding finding;
    return find(admins, peer->uid, &finding) &&
           (finding.listed || peer->gid == finding.gid || has_supplementary(peer, finding.gid));
}
