#include "bench/handshakes.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <nng/supplemental/tls/tls.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "ctl/nodes/crew.h"
#include "ctl/nodes/dial.h"
#include "tls/channel.h"

#define HOST "localhost"

struct targets {
    const uint16_t *ports;
    struct tls_context context;
    nng_tls_config *config;
};

static void check(int rv)
{
    if (rv != 0)
        bench_fail("nng: %s", nng_strerror(rv));
}

static void shake_with_nng(void *context, size_t index)
{
    struct targets *targets = context;
    char url[64];
    nng_socket socket;
    nng_dialer dialer;
    snprintf(url, sizeof(url), "tls+tcp://127.0.0.1:%u", targets->ports[index]);
    check(nng_req0_open(&socket));
    check(nng_dialer_create(&dialer, socket, url));
    check(nng_dialer_set_ptr(dialer, NNG_OPT_TLS_CONFIG, targets->config));
    check(nng_dialer_start(dialer, 0));
}

static void shake_with_openssl(void *context, size_t index)
{
    struct targets *targets = context;
    int64_t deadline_ns = clock_steady_ns() + NS_PER_MINUTE;
    struct tls_channel channel;
    struct error error;
    int fd = dial_node(&(struct address){"127.0.0.1", targets->ports[index]}, deadline_ns, &error);
    if (fd < 0 || tls_channel_open(&channel, &targets->context, fd, HOST, &error) < 0 ||
        tls_channel_greet(&channel, deadline_ns, &error) < 0)
        bench_fail("port %u: %s", targets->ports[index], error.text);
}

static void put_file(struct buf *text, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        bench_fail("cannot read %s", path);
    for (int c; (c = getc(file)) != EOF;)
        buf_putc(text, (char)c);
    fclose(file);
}

static void prepare_nng(struct targets *targets, const struct tls_files *files)
{
    struct buf cert = {0};
    struct buf key = {0};
    put_file(&cert, files->cert);
    put_file(&key, files->key);
    check(nng_tls_config_alloc(&targets->config, NNG_TLS_MODE_CLIENT));
    check(nng_tls_config_server_name(targets->config, HOST));
    check(nng_tls_config_ca_file(targets->config, files->ca));
    check(nng_tls_config_own_cert(targets->config, buf_text(&cert), buf_text(&key), NULL));
    buf_free(&cert);
    buf_free(&key);
}

int64_t handshakes_time(enum handshaker handshaker, const struct tls_files *files,
                        const uint16_t *ports, size_t count)
{
    int64_t began_ns = clock_steady_ns();
    pid_t child = bench_fork();
    if (child == 0) {
        struct targets targets = {.ports = ports};
        struct error error;
        if (handshaker == HANDSHAKER_NNG)
            prepare_nng(&targets, files);
        else if (tls_context_open(&targets.context, TLS_CLIENT, files, &error) < 0)
            bench_fail("%s", error.text);
        crew_run(count, handshaker == HANDSHAKER_NNG ? shake_with_nng : shake_with_openssl,
                 &targets);
        _exit(0);
    }
    bench_wait(child, "the handshakes");
    return clock_steady_ns() - began_ns;
}
