#include "ctl/locate.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool join(const char *folder, const char *name, char path[PATH_MAX])
{
    if (*name == '/')
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
    return folder && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

bool locate_file(const char *const *places, int mode, char path[PATH_MAX])
{
    char self[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", self, sizeof(self) - 1) > 0 ? strrchr(self, '/') : NULL;
    if (slash)
        *slash = '\0';
    for (; *places; places++)
        if (join(slash ? self : NULL, *places, path) && access(path, mode) == 0)
            return true;
    return false;
}

bool locate_absolute(const char *given, char path[PATH_MAX])
{
    char here[PATH_MAX];
    return join(getcwd(here, sizeof(here)), given, path);
}
