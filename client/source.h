/* What kstat's own capture sources, the injection and the launch wrappers, may tell a
 * client beyond the public calls. They learn of a launch well after it ran, and know of gaps that
 * libkstat cannot see. Any thread; none of these waits for kstatd. Times are on the wall clock. */
#ifndef CLIENT_SOURCE_H
#define CLIENT_SOURCE_H

#include <kstat/kstat.h>

#include "proto/record.h"

/* What stands for every name that the driver or CUPTI does not give. */
#define UNNAMED_KERNEL "(unnamed kernel)"

/* As kstat_record(), but judged by the launch's start: one from before a pause is still kept. */
int source_record(struct kstat_client *client, const struct kstat_launch *launch);
int source_record_shape(struct kstat_client *client, uint32_t shape,
                        const struct kstat_launch *launch);

/* Whether the program or kstatd has paused the client. An idle one hears within about a second. */
bool source_is_paused(struct kstat_client *client);

/* Counts launches that were lost before libkstat saw them, and that started in that range. */
void source_drop(struct kstat_client *client, int64_t count, int64_t first_ns, int64_t last_ns);

/* A stretch in which launches are not seen, or not one by one. The cause is HOLE_PAUSE,
 * HOLE_DUTY_CYCLE, HOLE_GRAPH_LEVEL or HOLE_NOT_CAPTURING. Each cause has its own stretch, which is
 * also apart from the client's own pause; beginning or ending one twice does nothing. Closing the
 * client ends them all. */
void source_begin_gap(struct kstat_client *client, enum hole_cause cause, int64_t wall_ns);
void source_end_gap(struct kstat_client *client, enum hole_cause cause, int64_t wall_ns);

/* A sentence of at most LABEL_MAX bytes for `kstatctl processes`, on how the process is captured or
 * why it is not. It replaces the one before; "" clears it. */
void source_set_note(struct kstat_client *client, const char *note);

#endif
