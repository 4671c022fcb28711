#include "ctl/input/folder.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static int visit_entry(const FTSENT *entry, folder_visit_fn *visit, void *context)
{
    struct stat target;

    switch (entry->fts_info) {
    case FTS_D:
    case FTS_DP:
        return 0;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return visit(context, entry->fts_path, -entry->fts_errno);
    default:
        if (stat(entry->fts_path, &target) < 0)
            return visit(context, entry->fts_path, -errno);
        return visit(context, entry->fts_path, S_ISREG(target.st_mode) ? 0 : -ENOMSG);
    }
}

int folder_walk(const char *folder, folder_visit_fn *visit, void *context)
{
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return visit(context, folder, -errno);

    int rc = 0;
    while (rc == 0) {
        errno = 0;
        FTSENT *entry = fts_read(walk);
        if (!entry) {
            rc = errno ? visit(context, folder, -errno) : 0;
            break;
        }
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else
            rc = visit_entry(entry, visit, context);
    }
    fts_close(walk);
    return rc;
}
