/* nng_ask SOCKET FILE...: sends each file on one stock libnng REQ socket and prints each reply.
 * Exits 3 if the daemon hangs up instead of replying. It shares no code with kstat's protocols.
 *
 * With $NNG_CA and $NNG_IDENTITY, a certificate with its key, SOCKET is a tls+tcp:// URL. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <nng/supplemental/tls/tls.h>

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

static void dial_with_tls(nng_socket socket, const char *url)
{
    nng_dialer dialer;
    nng_tls_config *config;
    check(nng_tls_config_alloc(&config, NNG_TLS_MODE_CLIENT), "TLS");
    check(nng_tls_config_server_name(config, "localhost"), "the server's name");
    check(nng_tls_config_ca_file(config, getenv("NNG_CA")), "the CA");
    check(nng_tls_config_cert_key_file(config, getenv("NNG_IDENTITY"), NULL), "the identity");
    check(nng_dialer_create(&dialer, socket, url), url);
    check(nng_dialer_set_ptr(dialer, NNG_OPT_TLS_CONFIG, config), "configure TLS");
    check(nng_dialer_start(dialer, 0), url);
}

int main(int argc, char **argv)
{
    nng_socket socket;
    char url[256];

    snprintf(url, sizeof(url), "ipc://%s", argc > 1 ? argv[1] : "");
    check(nng_req0_open(&socket), "open");
    check(nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, 60000), "set the time-out");
    check(nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, on_hang_up, NULL), "watch");
    if (getenv("NNG_CA"))
        dial_with_tls(socket, argv[1]);
    else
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
