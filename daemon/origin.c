#include "daemon/origin.h"

#include "base/array.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

enum {
    COMPONENT_MAX = 255,
    SLURM_UID_LEN = 14,
    POD_UID_LEN = 36,
    STATIC_POD_UID_LEN = 32, /* a hash of the manifest, without dashes */
    CONTAINER_ID_LEN = 64,
    SHORT_CONTAINER_ID_LEN = 12, /* as `docker ps` shows it */
};

/* What the components so far make of the next. */
enum slurm_place {
    OUTSIDE_SLURM,
    IN_SLURM_V1, /* uid_U comes next */
    AT_SLURM_JOB,
};

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool ends_with(const char *text, const char *end)
{
    size_t len = strlen(text);
    return len >= strlen(end) && strcmp(text + len - strlen(end), end) == 0;
}

static bool is_made_of(const char *text, const char *letters)
{
    return text && *text && text[strspn(text, letters)] == '\0';
}

static enum slurm_place follow_slurm(struct origin *origin, enum slurm_place place,
                                     const char *name)
{
    if (place == AT_SLURM_JOB && !*origin->slurm_job) {
        const char *id = after(name, "job_");
        if (!is_made_of(id, DIGITS))
            id = strlen(name) == SLURM_UID_LEN &&
                         is_made_of(after(name, "s"), DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
                     ? name
                     : "";
        if (strlen(id) < sizeof(origin->slurm_job))
            memcpy(origin->slurm_job, id, strlen(id));
    }
    if (ends_with(name, "slurmstepd.scope") ||
        (place == IN_SLURM_V1 && is_made_of(after(name, "uid_"), DIGITS)))
        return AT_SLURM_JOB;
    return strcmp(name, "slurm") == 0 || after(name, "slurm_") ? IN_SLURM_V1 : OUTSIDE_SLURM;
}

/* "pod<uid>", or systemd's "kubepods-<qos>-pod<uid with _>.slice", perhaps with ":<runtime>:<id>".
 * "kubepods" is not looked for: from inside a cgroup namespace the path starts with "/../..". */
static bool find_pod(struct origin *origin, const char *name)
{
    const char *sliced = strstr(name, "-pod");
    const char *uid = sliced ? sliced + strlen("-pod") : after(name, "pod");
    size_t len = uid ? strspn(uid, HEX_DIGITS "-_") : 0;
    if ((len != POD_UID_LEN && len != STATIC_POD_UID_LEN) ||
        (uid[len] && !after(uid + len, ".slice")))
        return false;

    memcpy(origin->pod, uid, len);
    for (char *at = origin->pod; (at = strchr(at, '_'));)
        *at = '-';
    return true;
}

/* "<id>", "<runtime>-<id>", the same with ".scope", or "<slice>:<runtime>:<id>". The monitor that
 * Podman and CRI-O keep beside a container is not in it. */
static void find_container(struct origin *origin, const char *name)
{
    size_t len = strlen(name) - (ends_with(name, ".scope") ? strlen(".scope") : 0);
    if (len < CONTAINER_ID_LEN || strstr(name, "-conmon-"))
        return;
    const char *id = name + len - CONTAINER_ID_LEN;
    if (strspn(id, HEX_DIGITS) == CONTAINER_ID_LEN && (id == name || strchr("-:", id[-1])))
        memcpy(origin->container, id, CONTAINER_ID_LEN);
}

static struct origin parse_path(const char *path, const char *end)
{
    struct origin origin = {0};
    enum slurm_place place = OUTSIDE_SLURM;

    for (size_t len; path < end; path += len + 1) {
        char name[COMPONENT_MAX + 1] = "";
        len = strcspn(path, "/\n");
        memcpy(name, path, len <= COMPONENT_MAX ? len : 0);

        place = follow_slurm(&origin, place, name);
        if (!*origin.pod && find_pod(&origin, name))
            memset(origin.container, 0, sizeof(origin.container));
        if (!*origin.container)
            find_container(&origin, name);
    }
    return origin;
}

/* A line is "number:controllers:path". With cgroup v1 there are many, and not all are in use. */
struct origin origin_parse(const char *cgroups)
{
    struct origin origin = {0};
    for (const char *line = cgroups; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *path = memchr(line, '/', (size_t)(end - line));
        struct origin found = parse_path(path ? path : end, end);

        if (!*origin.slurm_job)
            memcpy(origin.slurm_job, found.slurm_job, sizeof(origin.slurm_job));
        bool first_pod = *found.pod && !*origin.pod;
        if (first_pod)
            memcpy(origin.pod, found.pod, sizeof(origin.pod));
        if (first_pod || (!*origin.container && strcmp(found.pod, origin.pod) == 0))
            memcpy(origin.container, found.container, sizeof(origin.container));
        line = *end ? end + 1 : end;
    }
    return origin;
}

bool origin_equals(const struct origin *a, const struct origin *b)
{
    return strcmp(a->slurm_job, b->slurm_job) == 0 && strcmp(a->pod, b->pod) == 0 &&
           strcmp(a->container, b->container) == 0;
}

/* A variable of Slurm's can be left over from another job, and a cgroup cannot. But where the
 * cgroup has no number, the variable has the one that people know the job by. */
struct wire_text origin_job(const struct origin *origin, const struct wire_process *declared)
{
    if (origin->is_ours || (declared->job.len && !declared->job_is_inherited))
        return declared->job;

    struct wire_text slurm = {origin->slurm_job, strlen(origin->slurm_job)};
    const struct wire_text choices[] = {
        {slurm.data, is_made_of(slurm.data, DIGITS) ? slurm.len : 0},
        declared->job,
        slurm,
        {origin->pod, strlen(origin->pod)},
        {origin->container, strnlen(origin->container, SHORT_CONTAINER_ID_LEN)},
    };
    for (size_t i = 0; i < ARRAY_LEN(choices); i++)
        if (choices[i].len)
            return choices[i];
    return declared->job;
}
