#include "daemon/publish/clickhouse_http.h"

#include <stdlib.h>
#include <strings.h>

#include "base/arith.h"
#include "base/array.h"
#include "daemon/publish/libcurl.h"

enum {
    POLL_MS = 100, /* so long may an interruption go unnoticed */
    REPLY_MAX = 4096,
    WORDS_MAX = 400,
};

/* ClickHouse's codes for a value that it cannot take. The last two come from throwIf() in a view,
 * and from a constraint. */
static const long row_codes[] = {6, 25, 26, 27, 38, 41, 69, 70, 72, 117, 131, 321, 349, 395, 469};
static const long login_codes[] = {192, 193, 194, 195, 497, 516};
static const long schema_codes[] = {16, 47, 60, 81};

struct exchange {
    const struct libcurl *curl;
    const struct insertion *insertion;
    struct credentials credentials;
    struct buf url;
    struct curl_slist *headers;

    long status;
    bool by_clickhouse;
    long exception; /* its code, or 0 */
    struct buf reply;
    char failure[CURL_ERROR_SIZE];
};

/* The columns are named, so that a table which lacks one refuses the rows instead of dropping it.
 * A Distributed table would by itself answer before its shards have them. */
static void put_url(struct buf *url, const struct insertion *insertion)
{
    const char *base = insertion->target->url;
    buf_printf(url,
               "%s%s?database=%s&insert_distributed_sync=1&wait_end_of_query=1"
               "&query=INSERT%%20INTO%%20%s%%20(%s)%%20FORMAT%%20JSONEachRow",
               base, strchr(strstr(base, "//") + 2, '/') ? "" : "/", insertion->target->database,
               insertion->table, insertion->columns);
}

static size_t on_header(const char *line, size_t size, size_t count, void *argument)
{
    static const char own[] = "X-ClickHouse-";
    static const char exception[] = "X-ClickHouse-Exception-Code:";
    struct exchange *exchange = argument;
    char text[64] = {0};

    memcpy(text, line, min_size(size * count, sizeof(text) - 1));
    exchange->by_clickhouse |= strncasecmp(text, own, strlen(own)) == 0;
    if (strncasecmp(text, exception, strlen(exception)) == 0)
        exchange->exception = strtol(text + strlen(exception), NULL, 10);
    return size * count;
}

static size_t on_reply(const char *data, size_t size, size_t count, void *argument)
{
    struct buf *reply = argument;
    buf_put(reply, data, min_size(size * count, REPLY_MAX - reply->len));
    return size * count;
}

/* Redirects are not followed, and the environment names no proxy: the rows and the password go to
 * the configured host only. */
static bool set_options(struct exchange *exchange, CURL *easy)
{
    const struct insertion *insertion = exchange->insertion;
    const struct clickhouse_target *target = insertion->target;
    __typeof__(exchange->curl->easy_setopt) set = exchange->curl->easy_setopt;

    bool failed = set(easy, CURLOPT_URL, buf_text(&exchange->url)) ||
                  set(easy, CURLOPT_PROXY, "") || set(easy, CURLOPT_NOSIGNAL, 1L) ||
                  set(easy, CURLOPT_TIMEOUT_MS, (long)(target->timeout_ns / NS_PER_MS)) ||
                  set(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) ||
                  set(easy, CURLOPT_USERAGENT, "kstatd/" KSTAT_VERSION) ||
                  set(easy, CURLOPT_HTTPHEADER, exchange->headers) ||
                  set(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)insertion->rows->len) ||
                  set(easy, CURLOPT_POSTFIELDS, insertion->rows->data) ||
                  set(easy, CURLOPT_ERRORBUFFER, exchange->failure) ||
                  set(easy, CURLOPT_HEADERFUNCTION, on_header) ||
                  set(easy, CURLOPT_HEADERDATA, exchange) ||
                  set(easy, CURLOPT_WRITEFUNCTION, on_reply) ||
                  set(easy, CURLOPT_WRITEDATA, &exchange->reply);
    if (exchange->credentials.user[0])
        failed = failed || set(easy, CURLOPT_USERNAME, exchange->credentials.user) ||
                 set(easy, CURLOPT_PASSWORD, exchange->credentials.password);

    /* That CA is trusted instead of the system's, not beside them. */
    if (target->ca[0]) {
        failed = failed || set(easy, CURLOPT_CAINFO, target->ca);
        (void)set(easy, CURLOPT_CAPATH, NULL);
    }

#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* A look-up that hangs is left to end by itself. */
    (void)set(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    return !failed;
}

static bool add_headers(struct exchange *exchange)
{
    static const char *const lines[] = {"Content-Encoding: gzip",
                                        "Content-Type: application/x-ndjson", "Expect:"};
    for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
        struct curl_slist *longer = exchange->curl->slist_append(exchange->headers, lines[i]);
        if (!longer)
            return false;
        exchange->headers = longer;
    }
    return true;
}

static CURLcode transfer(const struct exchange *exchange, CURLM *multi)
{
    const struct libcurl *curl = exchange->curl;
    for (int running = 1; !*exchange->insertion->interrupted;) {
        if (curl->multi_perform(multi, &running) != CURLM_OK)
            return CURLE_OUT_OF_MEMORY;
        if (!running) {
            const CURLMsg *done = curl->multi_info_read(multi, &running);
            return done ? done->data.result : CURLE_FAILED_INIT;
        }
        if (curl->multi_poll(multi, NULL, 0, POLL_MS, NULL) != CURLM_OK)
            return CURLE_OUT_OF_MEMORY;
    }
    return CURLE_ABORTED_BY_CALLBACK;
}

/* Each has a connection of its own, since they are minutes apart. */
static CURLcode perform(struct exchange *exchange)
{
    const struct libcurl *curl = exchange->curl;
    CURL *easy = curl->easy_init();
    CURLM *multi = curl->multi_init();
    CURLcode code = CURLE_FAILED_INIT;

    put_url(&exchange->url, exchange->insertion);
    if (easy && multi && add_headers(exchange) && set_options(exchange, easy) &&
        curl->multi_add_handle(multi, easy) == CURLM_OK) {
        code = transfer(exchange, multi);
        (void)curl->easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &exchange->status);
        (void)curl->multi_remove_handle(multi, easy);
    }
    curl->easy_cleanup(easy);
    (void)curl->multi_cleanup(multi);
    curl->slist_free_all(exchange->headers);
    return code;
}

static bool is_among(long code, const long *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code)
            return true;
    return false;
}

static void blot_out(char *text, const char *secret)
{
    for (char *at = text; secret[0] && (at = strstr(at, secret)); at += strlen(secret))
        memset(at, '*', strlen(secret));
}

static int explain_exception(struct exchange *exchange, char *words, struct rebuff *rebuff)
{
    long code = exchange->exception;
    if (is_among(code, login_codes, ARRAY_LEN(login_codes)))
        return error_set(&rebuff->why, -EACCES,
                         "it does not let this user in, or not insert (code %ld): see "
                         "clickhouse-credentials",
                         code);
    if (words) {
        blot_out(words, exchange->credentials.password);
        blot_out(words, exchange->credentials.user);
        error_format(&rebuff->words, "%.*s", (int)min_size(strcspn(words, "\n"), WORDS_MAX), words);
    }
    if (is_among(code, schema_codes, ARRAY_LEN(schema_codes)))
        return error_set(&rebuff->why, -ENOENT,
                         "it lacks the database, a table or a column (code %ld): apply schema.sql, "
                         "and see clickhouse-database",
                         code);
    return error_set(&rebuff->why,
                     is_among(code, row_codes, ARRAY_LEN(row_codes)) ? -EBADMSG : -EIO,
                     "it answers with the error code %ld", code);
}

/* An error can follow a status of 200. An INSERT that went well has an empty reply. */
static int judge_reply(struct exchange *exchange, struct rebuff *rebuff)
{
    static const char mark[] = "Code: ";
    char *words = strstr(buf_text(&exchange->reply), mark);
    if (words && !exchange->exception)
        exchange->exception = strtol(words + strlen(mark), NULL, 10);

    if (exchange->exception)
        return explain_exception(exchange, words, rebuff);
    if (exchange->status / 100 == 3)
        return error_set(&rebuff->why, -EPROTO,
                         "it redirects (status %ld), which is not followed: change clickhouse-url",
                         exchange->status);
    if (exchange->status != 200)
        return error_set(&rebuff->why, -EPROTO, "it answers with the status %ld", exchange->status);
    if (exchange->reply.len || exchange->reply.failed || !exchange->by_clickhouse)
        return error_set(&rebuff->why, -EPROTO, "its answer is not ClickHouse's to an INSERT");
    return 0;
}

/* Only the detail on a certificate is worth having. The rest has timings, and so would differ each
 * time. */
static int explain_failure(const struct exchange *exchange, CURLcode code, struct rebuff *rebuff)
{
    bool detailed = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    if (code == CURLE_OPERATION_TIMEDOUT)
        return error_set(&rebuff->why, -ETIMEDOUT, "it does not answer within clickhouse-timeout");
    return error_set(&rebuff->why, code == CURLE_ABORTED_BY_CALLBACK ? -EINTR : -EIO, "%s",
                     detailed && exchange->failure[0] ? exchange->failure
                                                      : exchange->curl->easy_strerror(code));
}

int clickhouse_insert(const struct insertion *insertion, struct rebuff *rebuff)
{
    struct exchange exchange = {.insertion = insertion};
    rebuff->words.text[0] = '\0';
    int rc = libcurl_load(&exchange.curl, &rebuff->why);
    if (rc == 0)
        rc = clickhouse_target_credentials(insertion->target, &exchange.credentials, &rebuff->why);
    if (rc == 0) {
        CURLcode code = perform(&exchange);
        rc = code == CURLE_OK ? judge_reply(&exchange, rebuff)
                              : explain_failure(&exchange, code, rebuff);
    }
    explicit_bzero(&exchange.credentials, sizeof(exchange.credentials));
    buf_free(&exchange.url);
    buf_free(&exchange.reply);
    return rc;
}
