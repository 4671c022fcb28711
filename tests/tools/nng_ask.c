/* nng_ask SOCKET FILE...: sends each file on one stock libnng REQ socket and prints each reply.
 * Exits 3 if the daemon hangs up instead of replying. It shares no code with kstat's protocols. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>

#include "base/buf.h"

static void check(int rv, const char *what)
{
    if (rv != 0) {
        fprintf(stderr, "nng_ask: %s: %s\n", what, nng_strerror(rv));
        _exit(1);
    }
}

static void on_hang_up(nng_pipe pipe, nng_pipe_ev event, void *unused)
{
    (void)pipe;
    (void)event;
    (void)unused;
    _exit(3);
}

static void send_file(nng_socket socket, const char *path)
{
    struct buf message = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        _exit(1);
    for (int c; (c = getc(file)) != EOF;)
        buf_putc(&message, (char)c);
    fclose(file);
    check(nng_send(socket, (char *)buf_text(&message), message.len, 0), "send");
    buf_free(&message);
}

int main(int argc, char **argv)
{
    nng_socket socket;
    char url[256];

    snprintf(url, sizeof(url), "ipc://%s", argc > 1 ? argv[1] : "");
    check(nng_req0_open(&socket), "open");
    check(nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, 60000), "set the time-out");
    check(nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, on_hang_up, NULL), "watch");
    check(nng_dial(socket, url, NULL, 0), url);

    for (int i = 2; i < argc; i++) {
        nng_msg *reply;
        send_file(socket, argv[i]);
        check(nng_recvmsg(socket, &reply, 0), "receive");
        fwrite(nng_msg_body(reply), 1, nng_msg_len(reply), stdout);
        fflush(stdout);
        nng_msg_free(reply);
    }
    _exit(0);
}
