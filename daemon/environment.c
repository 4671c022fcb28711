#include "daemon/environment.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

static const char *const withheld[] = {"NOTIFY_SOCKET=", "WATCHDOG_PID=", "WATCHDOG_USEC="};

static char **passed_on;

static bool is_withheld(const char *variable)
{
    for (size_t i = 0; i < ARRAY_LEN(withheld); i++)
        if (strncmp(variable, withheld[i], strlen(withheld[i])) == 0)
            return true;
    return false;
}

static void choose_variables(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    passed_on = calloc(count + 1, sizeof(*passed_on));
    for (size_t i = 0, kept = 0; passed_on && i < count; i++)
        if (!is_withheld(environ[i]))
            passed_on[kept++] = environ[i];
}

char **environment_for_children(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static char *nothing[] = {NULL};
    pthread_once(&once, choose_variables);
    return passed_on ? passed_on : nothing;
}
