/* Two files cannot be renamed at once. So the database first takes a name that says that it is on
 * its way, then its WAL follows, and only then does it get its lasting name. */
#include "daemon/store/aside.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"

#define INFIX ".damaged-"
#define TIME_FORMAT "%Y%m%dT%H%M%SZ"
#define MOVING ".moving"

static const char *const companions[] = {"-wal", "-journal"};

struct name {
    char text[sizeof(struct aside) + sizeof("-journal")];
};

static const char *join(struct name *name, const char *path, const char *suffix)
{
    (void)snprintf(name->text, sizeof(name->text), "%s%s", path, suffix);
    return name->text;
}

static DIR *open_folder_of(const char *db)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof(folder), "%.*s", (int)(strrchr(db, '/') + 1 - db), db);
    return opendir(folder);
}

/* Keeps the renames in order through a power loss. A disk that cannot is no reason to stay on a
 * damaged database. */
static void sync_folder_of(const char *db)
{
    DIR *folder = open_folder_of(db);
    if (!folder)
        return;
    (void)fsync(dirfd(folder));
    closedir(folder);
}

static void name_for(const char *db, time_t when, struct aside *out)
{
    char stamp[sizeof("20250630T031200Z")] = "";
    struct tm parts;
    if (gmtime_r(&when, &parts))
        (void)strftime(stamp, sizeof(stamp), TIME_FORMAT, &parts);
    (void)snprintf(out->path, sizeof(out->path), "%s" INFIX "%s", db, stamp);
    out->when_ns = when * NS_PER_SECOND;
}

static bool exists(const char *path, const char *suffix)
{
    struct name name;
    struct stat status;
    return lstat(join(&name, path, suffix), &status) == 0;
}

static bool is_taken(const char *path)
{
    bool taken = exists(path, "") || exists(path, MOVING) || exists(path, "-shm");
    for (size_t i = 0; i < ARRAY_LEN(companions); i++)
        taken |= exists(path, companions[i]);
    return taken;
}

static int move(const char *from, const char *from_suffix, const char *to, const char *to_suffix,
                struct error *error)
{
    struct name old;
    struct name new;
    if (!exists(from, from_suffix) || exists(to, to_suffix))
        return 0;
    if (rename(join(&old, from, from_suffix), join(&new, to, to_suffix)) < 0) {
        int cause = errno;
        return error_set(error, -cause, "cannot rename %s to %s: %s", old.text, new.text,
                         strerror(cause));
    }
    sync_folder_of(from);
    return 0;
}

static int follow(const char *db, const struct aside *aside, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(companions); i++) {
        int rc = move(db, companions[i], aside->path, companions[i], error);
        if (rc < 0)
            return rc;
    }

    /* Only an index of the WAL, which a reader of the old file may still have mapped. */
    struct name index;
    (void)unlink(join(&index, db, "-shm"));
    return move(aside->path, MOVING, aside->path, "", error);
}

int aside_move(const char *db, int64_t now_ns, struct aside *out, struct error *error)
{
    time_t when = now_ns / NS_PER_SECOND;
    do {
        name_for(db, ++when, out);
    } while (is_taken(out->path));

    int rc = move(db, "", out->path, MOVING, error);
    return rc < 0 ? rc : follow(db, out, error);
}

/* The time in a name of the form BASE.damaged-TIME`suffix`, or 0. */
static time_t time_in(const char *name, const char *base, const char *suffix)
{
    size_t len = strlen(base);
    if (strncmp(name, base, len) != 0 || strncmp(name + len, INFIX, strlen(INFIX)) != 0)
        return 0;

    struct tm parts = {0};
    const char *rest = strptime(name + len + strlen(INFIX), TIME_FORMAT, &parts);
    time_t when = rest && strcmp(rest, suffix) == 0 ? timegm(&parts) : 0;
    return when < INT64_MAX / NS_PER_SECOND ? when : 0;
}

static bool find_latest(const char *db, const char *suffix, struct aside *out)
{
    DIR *folder = open_folder_of(db);
    if (!folder)
        return false;

    time_t latest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        time_t when = time_in(entry->d_name, strrchr(db, '/') + 1, suffix);
        latest = when > latest ? when : latest;
    }
    closedir(folder);
    name_for(db, latest, out);
    return latest > 0;
}

int aside_finish(const char *db, struct error *error)
{
    struct aside aside;
    return find_latest(db, MOVING, &aside) ? follow(db, &aside, error) : 0;
}

bool aside_find(const char *db, struct aside *out)
{
    return find_latest(db, "", out);
}
