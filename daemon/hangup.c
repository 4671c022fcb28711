/* Keeps nng 1.5.2 listening when a peer hangs up before it has been greeted.
 *
 * nng turns the EPIPE from sending its greeting into NNG_ECLOSED, takes that for the end of the
 * listener and never hands over a connection again (nanomsg/nng#1518). One interrupted client would
 * leave kstatd deaf, and nothing in nng's interface shows it. ECONNRESET means the same to every
 * caller and nng survives it, so this definition stands in front of libc's. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    ssize_t sent = syscall(SYS_sendmsg, fd, message, flags);
    if (sent < 0 && errno == EPIPE)
        errno = ECONNRESET;
    return sent;
}
