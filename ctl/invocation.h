/* One run of a command: what was asked for, whom it talks to, and how it ended. */
#ifndef CTL_INVOCATION_H
#define CTL_INVOCATION_H

#include "base/buf.h"
#include "ctl/options.h"
#include "ctl/service/service.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_PARTIAL = 3, /* answered, but some nodes are missing */
};

struct invocation {
    struct options options;
    struct service *service; /* set by invocation_connect(), and closed by main() */
    bool partial;            /* an answer has lacked some nodes */
    struct buf statement;    /* of `sql`, which may begin again after standard input has ended */
    struct error error;
};

/* Reaches the daemon that the options name, starting a private one for --db. */
int invocation_connect(struct invocation *invocation, enum service_access access);

#endif
