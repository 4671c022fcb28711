/* The clock by which data grows old. It runs while a daemon writes to the database and is kept in
 * it, so no step of the wall clock, and no launch's own time, can make anything expire. */
#ifndef DAEMON_STORE_AGE_H
#define DAEMON_STORE_AGE_H

#include "base/clock.h"
#include "daemon/store/db.h"

#define AGE_PULSE_PERIOD_NS (10 * NS_PER_MINUTE)

/* The latest time that the database knows of. */
int age_load(struct db *db, int64_t *age_ns);

/* For the writer, every AGE_PULSE_PERIOD_NS: keeps the clock, and how many launches have come. */
int age_pulse(struct db *db, int64_t age_ns);

/* Launches a second over the last day of that clock; 0 if there is nothing to go by. */
int age_launch_rate(struct db *db, int64_t age_ns, double *rate);

#endif
