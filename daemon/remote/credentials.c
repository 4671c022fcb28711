#include "daemon/remote/credentials.h"

#include "base/clock.h"
#include "daemon/faults.h"

#define NOTICE_NS (14 * NS_PER_DAY)

int credentials_load(struct tls_context *context, const struct settings *settings,
                     struct error *error)
{
    struct tls_files files = {settings->tls_cert, settings->tls_key, settings->tls_ca};
    const char *unset = !*files.cert ? "tls-cert" : !*files.key ? "tls-key" : "tls-ca";
    if (!*files.cert || !*files.key || !*files.ca)
        return error_set(error, -EINVAL,
                         "remote-listen needs %s, since there is no plain-text mode: "
                         "kstat-certs makes the files",
                         unset);
    return tls_context_open(context, TLS_SERVER, &files, error);
}

int credentials_check(const struct settings *settings, struct error *error)
{
    struct tls_context context = {0};
    int rc = credentials_load(&context, settings, error);
    tls_context_close(&context);
    return rc;
}

void credentials_watch(const struct tls_context *context, int64_t now_ns)
{
    if (context->expires_ns - now_ns > NOTICE_NS) {
        fault_clear(FAULT_CERTIFICATE, "the node's certificate has been renewed");
        return;
    }
    char day[sizeof("2025-06-30")];
    struct tm end;
    (void)strftime(day, sizeof(day), "%F",
                   gmtime_r(&(time_t){context->expires_ns / NS_PER_SECOND}, &end));
    fault_restate(FAULT_CERTIFICATE, "the node's certificate %s on %s: renew it, and reload kstatd",
                  context->expires_ns < now_ns ? "expired" : "expires", day);
}
