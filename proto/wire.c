/* Each record's layout stands once, in a function that either reads or writes it. */
#include "proto/wire.h"

#include <assert.h>
#include <errno.h>

#include "base/arith.h"

static const char batch_magic[4] = {'K', 'S', 'T', 'B'};
static const char ack_magic[4] = {'K', 'S', 'T', 'A'};

enum {
    PROCESS_IMPORTED = 1 << 0,
    PROCESS_JOB_INHERITED = 1 << 1,
};

/* Exactly one of `in` and `out` is set. */
struct codec {
    struct bytes *in;
    struct wire_writer *out;
    bool full;
};

static void code_bytes(struct codec *codec, void *value, size_t size)
{
    if (!codec->out) {
        bytes_read(codec->in, value, size);
    } else if (size > codec->out->capacity - codec->out->len) {
        codec->full = true;
    } else if (size) {
        memcpy(codec->out->data + codec->out->len, value, size);
        codec->out->len += size;
    }
}

#define CODE(codec, field) code_bytes((codec), &(field), sizeof(field))

/* A 32-bit word of flags, of which only the lowest has a meaning. */
static void code_flag(struct codec *codec, bool *flag)
{
    uint32_t flags = *flag;
    CODE(codec, flags);
    *flag = flags & 1;
}

static bool code_text(struct codec *codec, struct wire_text *text, size_t max)
{
    uint32_t len = (uint32_t)text->len;
    CODE(codec, len);
    text->len = len;
    if (codec->in)
        text->data = (const char *)bytes_take(codec->in, len);
    else
        code_bytes(codec, (char *)text->data, len);
    return len <= max;
}

static bool code_handle(struct codec *codec, uint32_t *handle, uint32_t max)
{
    CODE(codec, *handle);
    return *handle >= 1 && *handle <= max;
}

static bool code_process(struct codec *codec, struct wire_process *process)
{
    uint32_t flags = (process->imported ? PROCESS_IMPORTED : 0U) |
                     (process->job_is_inherited ? PROCESS_JOB_INHERITED : 0U);
    CODE(codec, flags);
    process->imported = flags & PROCESS_IMPORTED;
    process->job_is_inherited = flags & PROCESS_JOB_INHERITED;

    CODE(codec, process->pid);
    CODE(codec, process->rank);
    return code_text(codec, &process->source, LABEL_MAX) &&
           code_text(codec, &process->command, LABEL_MAX) &&
           code_text(codec, &process->job, LABEL_MAX) &&
           code_text(codec, &process->host, LABEL_MAX) && process->pid >= UNKNOWN &&
           process->rank >= UNKNOWN;
}

static bool code_gpu(struct codec *codec, struct wire_gpu *gpu)
{
    if (!code_handle(codec, &gpu->handle, GPU_HANDLE_MAX))
        return false;
    code_flag(codec, &gpu->id.made_up);
    CODE(codec, gpu->id.uuid);
    CODE(codec, gpu->index);
    CODE(codec, gpu->limits);
    return code_text(codec, &gpu->name, LABEL_MAX) && code_text(codec, &gpu->arch, LABEL_MAX) &&
           gpu->index >= UNKNOWN && gpu_limits_are_valid(&gpu->limits);
}

static bool code_name(struct codec *codec, struct wire_name *name)
{
    return code_handle(codec, &name->handle, HANDLE_MAX) &&
           code_text(codec, &name->text, KERNEL_NAME_MAX) && name->text.len > 0;
}

static bool code_shape(struct codec *codec, struct wire_shape *shape)
{
    if (!code_handle(codec, &shape->handle, HANDLE_MAX) ||
        !code_handle(codec, &shape->name, HANDLE_MAX))
        return false;
    CODE(codec, shape->shape);
    return shape_is_valid(&shape->shape);
}

static bool code_hole(struct codec *codec, struct wire_hole *hole)
{
    CODE(codec, hole->number);
    CODE(codec, hole->hole.cause);
    CODE(codec, hole->hole.first_ns);
    CODE(codec, hole->hole.last_ns);
    CODE(codec, hole->hole.dropped);
    return hole_is_valid(&hole->hole);
}

static bool read_launches(struct bytes *in, struct wire_record *record)
{
    if (!in || record->count == 0 || in->left % record->count != 0)
        return false;
    record->launches = (struct wire_launches){.data = in->at, .stride = in->left / record->count};
    return record->launches.stride >= sizeof(struct launch);
}

/* Whether the record's values are possible ones. */
static bool code_payload(struct codec *codec, struct wire_record *record)
{
    bool unnumbered = record->count == 0;
    switch (record->type) {
    case WIRE_PROCESS:
        return unnumbered && code_process(codec, &record->process);
    case WIRE_GPU:
        return unnumbered && code_gpu(codec, &record->gpu);
    case WIRE_NAME:
        return unnumbered && code_name(codec, &record->name);
    case WIRE_SHAPE:
        return unnumbered && code_shape(codec, &record->shape);
    case WIRE_LAUNCHES:
        return read_launches(codec->in, record);
    case WIRE_HOLE:
        return unnumbered && code_hole(codec, &record->hole);
    case WIRE_GOODBYE:
        CODE(codec, record->goodbye);
        return unnumbered;
    case WIRE_NOTE:
        return unnumbered && code_text(codec, &record->note, LABEL_MAX);
    default:
        return true;
    }
}

static void code_record_header(struct codec *codec, struct wire_record *record, uint32_t *len)
{
    CODE(codec, record->type);
    CODE(codec, record->count);
    CODE(codec, *len);
}

/* Whether the magic is the expected one. */
static bool code_preamble(struct codec *codec, const char expected[4], uint16_t *version)
{
    char magic[4];
    memcpy(magic, expected, sizeof(magic));
    *version = WIRE_VERSION;
    CODE(codec, magic);
    CODE(codec, *version);
    return memcmp(magic, expected, sizeof(magic)) == 0;
}

static int code_header(struct codec *codec, struct wire_header *header)
{
    uint16_t version;
    uint16_t reserved = 0;
    if (!code_preamble(codec, batch_magic, &version) || version == 0)
        return -EBADMSG;
    if (version != WIRE_VERSION)
        return -EPROTONOSUPPORT;
    CODE(codec, reserved);
    CODE(codec, header->producer);
    CODE(codec, header->first);
    return header->first >= 0 && header->first <= INT64_MAX / 2 ? 0 : -EBADMSG;
}

static bool code_ack(struct codec *codec, struct wire_ack *ack)
{
    uint16_t version;
    uint32_t reserved = 0;
    bool ours = code_preamble(codec, ack_magic, &version);
    CODE(codec, ack->status);
    CODE(codec, ack->position);
    CODE(codec, ack->control);
    CODE(codec, reserved);
    return ours && ack->position >= 0;
}

void wire_begin(struct wire_writer *writer, void *memory, size_t capacity,
                const struct wire_header *header)
{
    assert(capacity >= WIRE_HEADER_SIZE && capacity <= WIRE_MESSAGE_MAX);
    *writer = (struct wire_writer){.data = memory, .capacity = capacity};
    struct wire_header copy = *header;
    (void)code_header(&(struct codec){.out = writer}, &copy);
}

bool wire_put(struct wire_writer *writer, const struct wire_record *record)
{
    struct codec codec = {.out = writer};
    struct wire_record copy = *record;
    size_t start = writer->len;
    uint32_t len = 0;

    code_record_header(&codec, &copy, &len);
    (void)code_payload(&codec, &copy);
    if (codec.full) {
        writer->len = start;
        return false;
    }
    len = (uint32_t)(writer->len - start - WIRE_RECORD_HEADER_SIZE);
    memcpy(writer->data + start + WIRE_RECORD_HEADER_SIZE - sizeof(len), &len, sizeof(len));
    return true;
}

size_t wire_put_launches(struct wire_writer *writer, const struct launch *launches, size_t count)
{
    size_t room = writer->capacity - writer->len;
    if (count == 0 || room < WIRE_RECORD_HEADER_SIZE + sizeof(*launches))
        return 0;
    count = min_size(count, (room - WIRE_RECORD_HEADER_SIZE) / sizeof(*launches));

    struct codec codec = {.out = writer};
    struct wire_record record = {.type = WIRE_LAUNCHES, .count = (uint16_t)count};
    uint32_t len = (uint32_t)(count * sizeof(*launches));
    code_record_header(&codec, &record, &len);
    code_bytes(&codec, (struct launch *)launches, len);
    return count;
}

int wire_read_header(struct bytes *in, struct wire_header *header)
{
    int rc = code_header(&(struct codec){.in = in}, header);
    return in->failed ? -EBADMSG : rc;
}

int wire_read(struct bytes *in, struct wire_record *record)
{
    if (in->left == 0)
        return 0;

    uint32_t len;
    memset(record, 0, sizeof(*record));
    code_record_header(&(struct codec){.in = in}, record, &len);
    struct bytes payload = bytes_over(bytes_take(in, len), len);
    if (in->failed)
        return -EBADMSG;
    bool valid = code_payload(&(struct codec){.in = &payload}, record);
    return valid && !payload.failed ? 1 : -EBADMSG;
}

void wire_write_ack(uint8_t out[WIRE_ACK_SIZE], const struct wire_ack *ack)
{
    struct wire_writer writer = {.data = out, .capacity = WIRE_ACK_SIZE};
    struct wire_ack copy = *ack;
    (void)code_ack(&(struct codec){.out = &writer}, &copy);
}

int wire_read_ack(const void *message, size_t len, struct wire_ack *ack)
{
    struct bytes in = bytes_over(message, len);
    return code_ack(&(struct codec){.in = &in}, ack) && !in.failed ? 0 : -EBADMSG;
}
