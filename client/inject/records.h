/* From a buffer of CUPTI's records to launches and GPUs in libkstat. */
#ifndef CLIENT_INJECT_RECORDS_H
#define CLIENT_INJECT_RECORDS_H

#include <kstat/kstat.h>
#include <stdatomic.h>

#include "driver/cupti.h"

enum {
    DEVICES_MAX = 256
};

struct records {
    const struct cupti *cupti;
    struct kstat_client *client;
    _Atomic uint32_t gpus[DEVICES_MAX]; /* libkstat's handle for CUPTI's id; 0: not known */
    _Atomic uint64_t device_records;    /* how many were read, repeats included */
};

/* Any thread, also several at once. Call it before CUPTI's callback returns: the names are copied
 * here. `since_ns` and `now_ns` bound when the launches were made, and stand in for the times of
 * those that have none, which are counted as dropped.
 *
 * Returns the mean duration of the launches, or 0 if there were none. */
int64_t records_read(struct records *records, uint8_t *buffer, size_t size, int64_t since_ns,
                     int64_t now_ns);

#endif
