#include "tls/failure.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdbool.h>

static const char *why_we_refuse(long verdict, bool serving)
{
    switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return "has expired";
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return "is not valid yet, so a clock may be wrong";
    case X509_V_ERR_CERT_REVOKED:
        return "has been revoked";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return "is for another name";
    case X509_V_ERR_INVALID_PURPOSE:
        return serving ? "is not for asking" : "is not for serving";
    case X509_V_ERR_CERT_SIGNATURE_FAILURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        return "is not from our CA";
    default:
        return NULL;
    }
}

static const char *why_it_refuses(int reason)
{
    switch (reason - SSL_AD_REASON_OFFSET) {
    case SSL_AD_CERTIFICATE_EXPIRED:
        return ", which has expired";
    case SSL_AD_CERTIFICATE_REVOKED:
        return ", which has been revoked";
    case SSL_AD_UNKNOWN_CA:
    case SSL_AD_DECRYPT_ERROR:
        return ", which is not from its CA";
    case SSL_AD_UNSUPPORTED_CERTIFICATE:
        return ", which is not for that use";
    case SSL_AD_ACCESS_DENIED:
    case SSL_AD_BAD_CERTIFICATE:
    case SSL_AD_CERTIFICATE_REQUIRED:
    case SSL_AD_CERTIFICATE_UNKNOWN:
        return "";
    default:
        return NULL;
    }
}

int tls_failure(const SSL *ssl, struct error *error)
{
    unsigned long failure = ERR_peek_error();
    int reason = ERR_GET_LIB(failure) == ERR_LIB_SSL ? ERR_GET_REASON(failure) : 0;
    long verdict = SSL_get_verify_result(ssl);
    const char *ours = why_we_refuse(verdict, SSL_is_server(ssl));
    const char *theirs = why_it_refuses(reason);
    const char *words = ERR_reason_error_string(failure);
    ERR_clear_error();

    if (ours)
        return error_set(error, -EKEYREJECTED, "its certificate %s", ours);
    if (verdict != X509_V_OK)
        return error_set(error, -EKEYREJECTED, "its certificate is not accepted: %s",
                         X509_verify_cert_error_string(verdict));
    if (reason == SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE)
        return error_set(error, -EKEYREJECTED, "it has no certificate");
    if (theirs)
        return error_set(error, -EACCES, "it refused our certificate%s", theirs);
    if (reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_HTTP_REQUEST)
        return error_set(error, -EPROTO, "it does not speak TLS");
#ifdef SSL_R_UNEXPECTED_EOF_WHILE_READING
    if (reason == SSL_R_UNEXPECTED_EOF_WHILE_READING)
        reason = 0;
#endif
    if (reason == 0)
        return error_set(error, -ECONNRESET, "it hung up");
    return error_set(error, -EPROTO, "TLS failed: %s", words ? words : "for no reason given");
}
