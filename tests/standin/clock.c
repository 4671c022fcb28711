/* Preloaded, it moves a process's clocks by the seconds that the symbolic link named by
 * STANDIN_CLOCK points to: "WALL" or "WALL BOOT". A link can be replaced in one step. */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int rc = (int)syscall(SYS_clock_gettime, clock, now);
    if (rc < 0 || (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME))
        return rc;

    int saved_errno = errno;
    const char *link = getenv("STANDIN_CLOCK");
    char shifts[64] = "";
    if (link && readlink(link, shifts, sizeof(shifts) - 1) > 0) {
        char *rest;
        long wall = strtol(shifts, &rest, 10);
        now->tv_sec += clock == CLOCK_REALTIME ? wall : strtol(rest, NULL, 10);
    }
    errno = saved_errno;
    return 0;
}
