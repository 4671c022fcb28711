/* What a client is and where it sends, from its options and the environment. */
#ifndef CLIENT_SETUP_H
#define CLIENT_SETUP_H

#include <kstat/kstat.h>
#include <sys/un.h>

#include "client/label.h"

struct setup {
    bool off; /* KSTAT_DISABLE; nothing else is set */
    bool imported;
    bool job_is_inherited;
    uint8_t import_id[WIRE_PRODUCER_SIZE];
    struct sockaddr_un address;
    size_t buffer_bytes;
    int32_t pid;
    int32_t rank;
    struct label source;
    struct label command;
    struct label job;
    struct label host;
};

/* `options` may be NULL. Returns 0, -EINVAL, or -ENAMETOOLONG for the socket's path. A variable
 * that makes no sense counts as not set, since there is nobody to tell. */
int setup_read(struct setup *setup, const struct kstat_options *options);

/* The record points into the setup. */
struct wire_record setup_define_process(const struct setup *setup);

#endif
