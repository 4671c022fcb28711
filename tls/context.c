#include "tls/context.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/hash.h"

enum {
    CA_BYTES_MAX = 16 * 1024 * 1024,
};

int64_t tls_expires_ns(const X509 *certificate)
{
    struct tm end;
    if (!ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end))
        return 0;
    time_t seconds = timegm(&end);
    return seconds >= INT64_MAX / NS_PER_SECOND ? INT64_MAX : seconds * NS_PER_SECOND;
}

static int refuse_file(const char *what, const char *path, const char *why, struct error *error)
{
    ERR_clear_error();
    if (access(path, R_OK) < 0)
        why = strerror(errno);
    return error_set(error, -EINVAL, "cannot use %s as the TLS %s: %s", path, what, why);
}

static bool read_whole(const char *path, struct buf *text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[4096];
    for (size_t len; text->len < CA_BYTES_MAX && (len = fread(block, 1, sizeof(block), file)) > 0;)
        buf_put(text, block, len);
    bool whole = feof(file) && !text->failed;
    (void)fclose(file);
    return whole;
}

/* Returns how many certificates there were. */
static int add_trusted(X509_STORE *store, STACK_OF(X509_INFO) * entries)
{
    int certificates = 0;
    for (int i = 0; i < sk_X509_INFO_num(entries); i++) {
        const X509_INFO *entry = sk_X509_INFO_value(entries, i);
        if (entry->x509) {
            /* This decodes its extensions, which the first handshakes would otherwise race to do.
             */
            (void)X509_check_purpose(entry->x509, -1, 0);
            certificates += X509_STORE_add_cert(store, entry->x509);
        }
        if (entry->crl && (!X509_STORE_add_crl(store, entry->crl) ||
                           !X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK)))
            return 0;
    }
    return certificates;
}

static int load_trust(struct tls_context *context, const char *path, struct error *error)
{
    struct buf text = {0};
    BIO *input = read_whole(path, &text) ? BIO_new_mem_buf(buf_text(&text), (int)text.len) : NULL;
    STACK_OF(X509_INFO) *entries = input ? PEM_X509_INFO_read_bio(input, NULL, NULL, "") : NULL;
    X509_STORE *store = SSL_CTX_get_cert_store(context->ssl);
    int certificates = add_trusted(store, entries);
    context->trust = XXH3_64bits(text.data, text.len);
    sk_X509_INFO_pop_free(entries, X509_INFO_free);
    BIO_free(input);
    buf_free(&text);

    /* So that a site can trust an intermediate of its own, and not all that its root has signed. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    return certificates ? 0
                        : refuse_file("CA", path, "it is not a PEM file of certificates", error);
}

/* `top` opens a context again to retry a node, when the terminal is no place for a prompt. */
static int ask_password_once(char *password, int size, int writing, void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char kept[PEM_BUFSIZE];
    static int kept_len;
    (void)unused;

    pthread_mutex_lock(&lock);
    if (kept_len == 0)
        kept_len = PEM_def_callback(kept, sizeof(kept), writing, NULL);
    int len = kept_len <= size ? kept_len : -1;
    if (len > 0)
        memcpy(password, kept, (size_t)len);
    pthread_mutex_unlock(&lock);
    return len;
}

static int load_identity(struct tls_context *context, const struct tls_files *files,
                         struct error *error)
{
    SSL_CTX *ssl = context->ssl;
    if (SSL_CTX_use_certificate_chain_file(ssl, files->cert) != 1)
        return refuse_file("certificate", files->cert,
                           ERR_GET_LIB(ERR_peek_error()) == ERR_LIB_SSL
                               ? "its key or its signature is too weak"
                               : "it is not a PEM certificate",
                           error);
    X509 *own = SSL_CTX_get0_certificate(ssl);
    context->expires_ns = tls_expires_ns(own);
    context->may_ask = X509_check_purpose(own, X509_PURPOSE_SSL_CLIENT, 0) == 1;

    /* A daemon has nobody to ask for a password. */
    if (context->role == TLS_SERVER)
        SSL_CTX_set_default_passwd_cb_userdata(ssl, "");
    else
        SSL_CTX_set_default_passwd_cb(ssl, ask_password_once);
    bool loaded = SSL_CTX_use_PrivateKey_file(ssl, files->key, SSL_FILETYPE_PEM) == 1;
    if (!loaded && ERR_GET_REASON(ERR_peek_last_error()) != X509_R_KEY_VALUES_MISMATCH)
        return refuse_file("key", files->key, "it is not a PEM key, or it needs a password", error);
    if (!loaded || SSL_CTX_check_private_key(ssl) != 1)
        return refuse_file("key", files->key, "it belongs to another certificate", error);
    return 0;
}

/* Nothing is resumed, so every connection has its certificate checked as of now. */
static void set_policy(SSL_CTX *ssl)
{
    SSL_CTX_set_min_proto_version(ssl, TLS1_2_VERSION); /* nng 1.5.2 has nothing later */
    SSL_CTX_set_verify(ssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    SSL_CTX_set_session_cache_mode(ssl, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(ssl, 0);
    SSL_CTX_set_options(ssl, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);

    /* The peer has the CA already, and decoding it again is a third of a handshake. */
    SSL_CTX_set_mode(ssl, SSL_MODE_NO_AUTO_CHAIN);
}

int tls_context_open(struct tls_context *context, enum tls_role role, const struct tls_files *files,
                     struct error *error)
{
    /* Threads may still be waiting for a node when the program exits. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    ERR_clear_error();
    *context = (struct tls_context){
        .ssl = SSL_CTX_new(role == TLS_SERVER ? TLS_server_method() : TLS_client_method()),
        .role = role,
    };
    if (!context->ssl)
        return error_set(error, -ENOMEM, "cannot set up TLS: out of memory");
    set_policy(context->ssl);

    int rc = load_identity(context, files, error);
    if (rc == 0)
        rc = load_trust(context, files->ca, error);
    if (rc < 0)
        tls_context_close(context);
    return rc;
}

void tls_context_close(struct tls_context *context)
{
    SSL_CTX_free(context->ssl);
    *context = (struct tls_context){0};
}
