#include "client/cuda/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arith.h"
#include "client/channel.h"
#include "client/claim.h"
#include "client/cuda/tracker.h"
#include "client/lock.h"
#include "client/sender.h"
#include "client/source.h"

/* At exit: enough to time what has finished, and then for the pollers to leave the driver. */
#define COLLECT_NS (75 * NS_PER_MS)
#define LEAVE_NS (15 * NS_PER_MS)
_Static_assert(COLLECT_NS + LEAVE_NS + SENDER_FINISH_NS + CHANNEL_SLICE_NS < NS_PER_SECOND,
               "an exit takes less than a second in all");

static struct cuda driver;
static struct kstat_client *_Atomic client; /* never closed: libkstat ends it at exit */
static pid_t opener;

static void load_driver(void)
{
    (void)cuda_load(&driver);
}

const struct cuda *session_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_driver);
    return &driver;
}

static void finish(void)
{
    /* A signal handler that exits may have interrupted the holder of the lock. */
    int64_t until_ns = clock_steady_ns() + COLLECT_NS;
    if (opener != getpid() || !library_lock_until(until_ns))
        return;
    library_unlock();
    (void)trackers_await(until_ns);
    trackers_close(until_ns + LEAVE_NS);
}

/* CUDA does not work in the child, and the trackers' threads and launches are the parent's. */
static void forget_client(void)
{
    client = NULL;
}

static const char *shortcoming(void)
{
    if (!driver.cuCtxGetId)
        return "launches are not timed or named: that needs a driver for CUDA 12.3 or later";
    if (!driver.cuFuncGetName)
        return "kernels are not named: that needs a driver for CUDA 12.3 or later";
    return NULL;
}

static atomic_bool tried;

static void open_client(void)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.source = "driver";
    struct kstat_client *opened = NULL;
    opener = getpid();
    if (pthread_atfork(NULL, NULL, forget_client) == 0 && atexit(finish) == 0 &&
        kstat_open(&opened, &options) == 0 && shortcoming())
        source_set_note(opened, shortcoming());
    client = opened;
    tried = true;
}

bool session_only_forwards(void)
{
    return claim_is_held() || (tried && source_is_paused(client));
}

struct kstat_client *session_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, open_client);
    return source_is_paused(client) ? NULL : client;
}

int session_flush(int timeout_ms)
{
    if (!client)
        return 0;
    int64_t until_ns = timeout_ms < 0 ? INT64_MAX : clock_steady_ns() + timeout_ms * NS_PER_MS;
    if (!trackers_await(until_ns))
        return -ETIMEDOUT;
    if (timeout_ms > 0)
        timeout_ms = (int)(max_i64(until_ns - clock_steady_ns(), 0) / NS_PER_MS);
    return kstat_flush(client, timeout_ms);
}
