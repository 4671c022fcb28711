/* The ingest wire format: batches from a producer, acknowledgements from kstatd.
 * docs/protocol.md has the bytes. Nothing here allocates.
 *
 * Only launches are numbered. Every other record can be sent any number of times with the same
 * effect, so a resend, or a second run of an import, need not repeat the batches of the first. */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "base/bytes.h"
#include "proto/record.h"

enum {
    WIRE_VERSION = 1,
    WIRE_MESSAGE_MAX = 128 * 1024, /* a batch with its header, without nng's framing */
    WIRE_HEADER_SIZE = 32,
    WIRE_RECORD_HEADER_SIZE = 8,
    WIRE_ACK_SIZE = 24,
    WIRE_PRODUCER_SIZE = 16,
};

enum wire_type {
    WIRE_PROCESS = 1,
    WIRE_GPU = 2,
    WIRE_NAME = 3,
    WIRE_SHAPE = 4,
    WIRE_LAUNCHES = 5,
    WIRE_HOLE = 6,
    WIRE_GOODBYE = 7,
    WIRE_NOTE = 8,
};

/* Any bytes, with no NUL after them. Empty means not known. */
struct wire_text {
    const char *data;
    size_t len;
};

struct wire_header {
    uint8_t producer[WIRE_PRODUCER_SIZE];
    int64_t first; /* how many launches the producer sent before this batch */
};

/* The first record of a new producer. */
struct wire_process {
    bool imported;
    bool job_is_inherited; /* from a scheduler's or launcher's variable, and not named for kstat */
    int32_t pid;           /* believed only of an import; or UNKNOWN */
    int32_t rank;          /* or UNKNOWN */
    struct wire_text source;
    struct wire_text command;
    struct wire_text job;
    struct wire_text host; /* believed only of an import */
};

/* Handles start at 1, are defined before they are used and never change their meaning. */
struct wire_gpu {
    uint32_t handle;
    struct gpu_id id; /* all zero: kstatd makes one up */
    int32_t index;    /* as the process sees it, or UNKNOWN */
    struct gpu_limits limits;
    struct wire_text name;
    struct wire_text arch;
};

struct wire_name {
    uint32_t handle;
    struct wire_text text;
};

struct wire_shape {
    uint32_t handle;
    uint32_t name;
    struct shape shape;
};

struct wire_launches {
    const uint8_t *data;
    size_t stride; /* a later version may make a launch longer */
};

/* A hole that is sent again under its number replaces the earlier one: that is how it grows. */
struct wire_hole {
    uint32_t number;
    struct hole hole;
};

enum wire_goodbye {
    WIRE_GOODBYE_CLOSE = 1,
    WIRE_GOODBYE_EXIT = 2,
};

struct wire_record {
    uint16_t type;  /* enum wire_type, or one that this version does not know */
    uint16_t count; /* how far the record moves the producer's position */
    union {
        struct wire_process process;
        struct wire_gpu gpu;
        struct wire_name name;
        struct wire_shape shape;
        struct wire_launches launches;
        struct wire_hole hole;
        uint32_t goodbye;      /* enum wire_goodbye */
        struct wire_text note; /* on how the process is captured; replaces the one before */
    };
};

enum wire_status {
    WIRE_STORED = 0,      /* the whole batch is committed */
    WIRE_START_OVER = 1,  /* unknown producer or handle, or a gap: take a new id, define again */
    WIRE_TRY_LATER = 2,   /* not all was stored; send the same batch again after a while */
    WIRE_UNSUPPORTED = 3, /* kstatd does not speak this version */
};

enum wire_control {
    WIRE_CONTROL_PAUSE = 1 << 0,
};

struct wire_ack {
    uint16_t status;  /* enum wire_status */
    uint32_t control; /* enum wire_control */
    int64_t position; /* launches stored; beyond the batch when an import is repeated */
};

/* A batch being written into the caller's memory. */
struct wire_writer {
    uint8_t *data;
    size_t len;
    size_t capacity;
};

/* `capacity` is at least WIRE_HEADER_SIZE and at most WIRE_MESSAGE_MAX. */
void wire_begin(struct wire_writer *writer, void *memory, size_t capacity,
                const struct wire_header *header);

/* Adds any record but launches. Returns false, with nothing written, if it does not fit. */
bool wire_put(struct wire_writer *writer, const struct wire_record *record);

/* Adds as many of the launches as fit, and returns how many. */
size_t wire_put_launches(struct wire_writer *writer, const struct launch *launches, size_t count);

/* Returns 0, -EBADMSG, or -EPROTONOSUPPORT for a batch of another version. */
int wire_read_header(struct bytes *in, struct wire_header *header);

/* Returns 1 with a record that points into the message, 0 at the end, or -EBADMSG. Each value is
 * checked, except those inside launches. */
int wire_read(struct bytes *in, struct wire_record *record);

static inline void wire_get_launch(const struct wire_launches *launches, size_t index,
                                   struct launch *launch)
{
    memcpy(launch, launches->data + index * launches->stride, sizeof(*launch));
}

void wire_write_ack(uint8_t out[WIRE_ACK_SIZE], const struct wire_ack *ack);

/* Returns 0 or -EBADMSG. A later version may send more than WIRE_ACK_SIZE bytes. */
int wire_read_ack(const void *message, size_t len, struct wire_ack *ack);

#endif
