#include "daemon/query/reply.h"

#include "base/text.h"
#include "proto/query.h"

static const char *error_code(int rc)
{
    switch (rc) {
    case -EINVAL:
        return "bad_request";
    case -ENOTSUP:
        return "unsupported";
    case -ESTALE:
        return "expired";
    case -EPERM:
        return "refused";
    case -EBUSY:
        return "busy";
    default:
        return "failed";
    }
}

void reply_error(struct request *request, int rc, const char *message)
{
    static const char fallback[] =
        "{\"error\":{\"code\":\"failed\",\"message\":\"out of memory\"}}\n";
    struct buf reply = {0};

    buf_printf(&reply, "{\"error\":{\"code\":\"%s\",\"message\":", error_code(rc));
    text_put_json(&reply, message, strlen(message));
    buf_puts(&reply, "}}\n");
    if (reply.failed)
        request_reply(request, fallback, strlen(fallback));
    else
        request_reply(request, reply.data, reply.len);
    buf_free(&reply);
}

void reply_object(struct request *request, json_t *object)
{
    struct buf reply = {0};
    int rc = object ? query_put_json(&reply, object) : -ENOMEM;
    buf_putc(&reply, '\n');
    if (rc < 0 || reply.failed)
        reply_error(request, -ENOMEM, "out of memory");
    else
        request_reply(request, reply.data, reply.len);
    buf_free(&reply);
    json_decref(object);
}
