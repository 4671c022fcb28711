/* Keeps nng 1.5 listening after a peer has hung up before it could be greeted.
 *
 * That nng takes the EPIPE from writing its greeting to mean that the listener itself was closed,
 * and never accepts again. A job that exits while kstatd is slow to answer is enough to do it. No
 * call restarts a listener, and closing it would end every connection. So this program supplies the
 * sendmsg() that nng calls, and reports the same event as ECONNRESET, which nng handles rightly.
 * Later releases of nng are not affected, and for them nothing is compiled. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <nng/nng.h>

#if NNG_MAJOR_VERSION == 1 && NNG_MINOR_VERSION < 6

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    ssize_t sent = syscall(SYS_sendmsg, fd, message, flags);
    if (sent < 0 && errno == EPIPE)
        errno = ECONNRESET;
    return sent;
}

#endif
