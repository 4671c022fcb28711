/* Chrome traces: those of Kineto, which are of one process, and kstat's own, in which a
 * "kstat_track" event tells the process and the GPU of each pid. */
#include <inttypes.h>

#include "base/arith.h"
#include "ctl/import/chrome_event.h"
#include "ctl/import/decimal.h"
#include "ctl/import/reading.h"

/* 2001. An offset is far below it, and the time of any recording above. */
#define EPOCH_TIMES_FROM_NS (1000000000 * NS_PER_SECOND)

/* The earliest start or the latest end, and which launch has it. */
struct extreme {
    int64_t ns;
    uint64_t launch;
};

struct chrome {
    struct reading *reading;
    struct tokenizer tokenizer;
    struct chrome_event event;
    struct kineto kineto;
    struct recorded_process *process; /* of the launches that are on no kstat_track */
    struct dict tracks;               /* pid -> struct recorded_track */
    struct extreme first;
    struct extreme last;
    bool is_trace; /* something has shown that it is one */
    bool has_events;
    bool has_base;
};

static bool recognizes(const char *head, size_t len)
{
    return reading_json_kind(head, len) != JSON_HEAD_NONE;
}

static int find_track(struct chrome *chrome, struct recorded_track *track)
{
    static const struct gpu_id no_id;
    struct recording *recording = chrome->reading->recording;
    struct error *error = chrome->reading->error;
    const struct chrome_event *event = &chrome->event;
    const struct recorded_track *own = dict_find(&chrome->tracks, &event->pid, sizeof(event->pid));
    int64_t device;

    if (own) {
        *track = *own;
        return 0;
    }
    int rc = draft_integer(&event->draft, FIELD_GPU_INDEX, INT32_MAX, &device, error);
    if (rc == 0 && !chrome->process)
        rc = recording_process(recording, "", 0, &chrome->process, error);
    *track = (struct recorded_track){.process = chrome->process};
    if (rc < 0 || device == UNKNOWN)
        return rc;
    return recording_gpu(recording, &no_id, (int32_t)device, track, error);
}

static int add_launch(struct chrome *chrome)
{
    struct recording *recording = chrome->reading->recording;
    struct error *error = chrome->reading->error;
    const struct draft *draft = &chrome->event.draft;
    struct recorded_track track;
    struct launch launch;
    struct shape shape;
    const struct buf *name;

    if (!draft_has(draft, FIELD_START_US))
        return draft_refuse(draft, FIELD_START_US, "a kernel must have a start", error);
    int rc = draft_launch(draft, &launch, &shape, &name, error);
    if (rc == 0)
        rc = find_track(chrome, &track);
    if (rc != 0)
        return rc;

    uint64_t number = recording->launches + chrome->reading->refused + 1;
    if (launch.start_ns < chrome->first.ns)
        chrome->first = (struct extreme){launch.start_ns, number};
    if (launch_end_ns(&launch) > chrome->last.ns)
        chrome->last = (struct extreme){launch_end_ns(&launch), number};
    return recording_add(recording, track, &launch, &shape, name, error);
}

static int add_track(struct chrome *chrome)
{
    struct chrome_event *event = &chrome->event;
    struct error *error = chrome->reading->error;

    if (chrome->tracks.count == RECORDING_PROCESSES_MAX + RECORDING_GPUS_MAX)
        return error_set(error, -E2BIG, "too many tracks: export shorter windows");
    struct recorded_track track;
    int rc = draft_track(&event->draft, chrome->reading->recording, &track, error);
    if (rc < 0)
        return rc;
    struct recorded_track *kept = dict_add(&chrome->tracks, &event->pid, sizeof(event->pid), NULL);
    if (!kept)
        return error_set(error, -ENOMEM, "out of memory");
    *kept = track;
    return 0;
}

static int use_metadata(struct chrome *chrome)
{
    const struct chrome_event *event = &chrome->event;

    if (draft_is(&event->draft, FIELD_NAME, "process_name"))
        kineto_name_process(&chrome->kineto, event->pid, event->label);
    if (draft_is(&event->draft, FIELD_NAME, "process_labels"))
        kineto_label_process(&chrome->kineto, event->pid, event->label);
    return draft_is(&event->draft, FIELD_NAME, "kstat_track") ? add_track(chrome) : 0;
}

static int read_event(struct chrome *chrome)
{
    struct error *error = chrome->reading->error;

    chrome_event_read(&chrome->event, &chrome->tokenizer);
    enum chrome_event_kind kind = chrome->event.kind;
    chrome->is_trace |= kind != EVENT_NONE;
    if (chrome->tokenizer.status < 0 || (kind != EVENT_KERNEL && kind != EVENT_METADATA))
        return chrome->tokenizer.status;

    int rc = kind == EVENT_KERNEL ? add_launch(chrome) : use_metadata(chrome);
    if (rc != -EINVAL)
        return rc;
    error_format(error, "in the event that ends there, %s", error->text);
    input_locate(&chrome->reading->input, error);
    return kind == EVENT_KERNEL ? reading_refuse(chrome->reading) : -EBADMSG;
}

static int read_events(struct chrome *chrome)
{
    struct tokenizer *tokenizer = &chrome->tokenizer;
    enum token token = tokenizer_next(tokenizer);

    chrome->has_events = true;
    chrome->is_trace |= token == TOKEN_CLOSE;
    for (; token == TOKEN_OBJECT; token = tokenizer_next(tokenizer)) {
        int rc = read_event(chrome);
        if (rc < 0)
            return rc;
    }
    if (token != TOKEN_CLOSE)
        tokenizer_fail(tokenizer, -EBADMSG, "an event must be an object");
    return tokenizer->status;
}

static int read_base(struct chrome *chrome)
{
    struct tokenizer *tokenizer = &chrome->tokenizer;
    int64_t *base_ns = &chrome->reading->recording->base_ns;
    enum token token = tokenizer_next(tokenizer);

    if (token == TOKEN_NULL)
        return 0;
    /* A number at the very end may have lost digits. */
    if (input_need(tokenizer->input, 0) == 0)
        tokenizer_fail(tokenizer, -ENODATA, "the file ends early");
    else if ((token == TOKEN_NUMBER || token == TOKEN_STRING) &&
             decimal_parse_i64(tokenizer->text, tokenizer->len, 0, base_ns) == 0)
        chrome->has_base = true;
    else
        tokenizer_fail(tokenizer, -EBADMSG, "baseTimeNanoseconds must be a number of 63 bits");
    return tokenizer->status;
}

static int read_member(struct chrome *chrome)
{
    struct tokenizer *tokenizer = &chrome->tokenizer;

    if (tokenizer_text_is(tokenizer, "traceEvents")) {
        chrome->is_trace = true;
        if (tokenizer_next(tokenizer) != TOKEN_ARRAY)
            tokenizer_fail(tokenizer, -EBADMSG, "traceEvents must be an array");
        return read_events(chrome);
    }
    if (tokenizer_text_is(tokenizer, "baseTimeNanoseconds"))
        return read_base(chrome);
    if (tokenizer_text_is(tokenizer, "kstat"))
        chrome->reading->recording->format = "chrome";
    chrome->is_trace |= tokenizer_text_is(tokenizer, "schemaVersion") ||
                        tokenizer_text_is(tokenizer, "deviceProperties") ||
                        tokenizer_text_is(tokenizer, "distributedInfo");
    if (!kineto_read_member(&chrome->kineto, tokenizer))
        tokenizer_skip(tokenizer, tokenizer_next(tokenizer));
    return tokenizer->status;
}

static int read_document(struct chrome *chrome)
{
    struct tokenizer *tokenizer = &chrome->tokenizer;
    int rc = 0;

    if (tokenizer_next(tokenizer) == TOKEN_ARRAY)
        rc = read_events(chrome);
    else
        while (rc == 0 && tokenizer_next(tokenizer) == TOKEN_KEY)
            rc = read_member(chrome);
    if (rc == 0 && !tokenizer_at_end(tokenizer))
        tokenizer_fail(tokenizer, -EBADMSG, "there is more after the end of the trace");
    if (rc == 0)
        rc = tokenizer->status;

    struct error *error = chrome->reading->error;
    if (rc == 0 && !(chrome->is_trace && chrome->has_events))
        return error_set(error, -ENOMSG, "JSON, but with neither traceEvents nor kstat's launches");
    if ((rc == -ENODATA || rc == -EBADMSG) && !chrome->is_trace)
        return error_set(error, -ENOMSG, "not a trace: %s", error->text);
    return rc;
}

/* Only now is the base certain, and with it whether the times are possible. */
static int settle_times(struct chrome *chrome, bool is_whole, struct error *error)
{
    struct recording *recording = chrome->reading->recording;
    struct buf *notes = &chrome->reading->notes;

    if (recording->launches == 0)
        return 0;
    if (chrome->process && recording->base_ns >= EPOCH_TIMES_FROM_NS &&
        chrome->first.ns >= EPOCH_TIMES_FROM_NS) {
        buf_puts(notes, "ignored baseTimeNanoseconds: the times already count from the epoch\n");
        recording->base_ns = 0;
    }
    if (!is_whole && !chrome->has_base && chrome->first.ns < EPOCH_TIMES_FROM_NS)
        buf_puts(notes, "no baseTimeNanoseconds came before the damage: times count from 1970\n");

    if (add_saturated(recording->base_ns, chrome->first.ns) < 0)
        return error_set(error, -ERANGE, "kernel event %" PRIu64 " starts before 1970",
                         chrome->first.launch);
    if (add_saturated(recording->base_ns, chrome->last.ns) == INT64_MAX)
        return error_set(error, -ERANGE, "kernel event %" PRIu64 " ends after the year 2262",
                         chrome->last.launch);
    return 0;
}

static int read_chrome(struct reading *reading)
{
    struct chrome chrome = {
        .reading = reading,
        .kineto = kineto_start(),
        .tracks = DICT_OF(struct recorded_track),
        .first = {.ns = INT64_MAX},
        .last = {.ns = INT64_MIN},
    };
    int rc = draft_init(&chrome.event.draft, NAMING_ARGUMENTS, reading->error);
    if (rc < 0)
        return rc;
    tokenizer_init(&chrome.tokenizer, &reading->input, reading->error);

    rc = read_document(&chrome);
    if (rc == 0 || (reading->salvage && (rc == -ENODATA || rc == -EBADMSG))) {
        int settled = settle_times(&chrome, rc == 0, reading->error);
        if (settled == 0 && chrome.process)
            settled =
                kineto_describe(&chrome.kineto, reading->recording, chrome.process, reading->error);
        rc = settled < 0 ? settled : rc;
    }

    tokenizer_report(&chrome.tokenizer, &reading->notes);
    tokenizer_free(&chrome.tokenizer);
    draft_free(&chrome.event.draft);
    dict_free(&chrome.tracks);
    kineto_free(&chrome.kineto);
    return rc;
}

const struct format format_chrome = {
    .name = "kineto", .recognizes = recognizes, .read = read_chrome};
