#include "ctl/import/rows.h"

#include "base/arith.h"

enum {
    IGNORED_NAME_SHOWN = 40,
    IGNORED_NAMES_SHOWN = 200,
};

int rows_open(struct rows *rows, struct reading *reading)
{
    *rows = (struct rows){.reading = reading};
    return draft_init(&rows->draft, NAMING_COLUMNS, reading->error);
}

void rows_close(struct rows *rows)
{
    struct buf *notes = &rows->reading->notes;
    if (rows->ignored.text[0])
        buf_printf(notes, "ignored what kstat has no field for:%s\n", rows->ignored.text);
    if (rows->end_to_end)
        buf_puts(notes, "there are no start times: the launches are laid end to end, from "
                        "1970-01-01 00:00 UTC\n");
    draft_free(&rows->draft);
}

enum field rows_field(struct rows *rows, const char *name, size_t len)
{
    enum field field = field_index_find(&rows->draft.index, name, len);
    if (field != FIELD_NONE || len == 0 || strlen(rows->ignored.text) > IGNORED_NAMES_SHOWN)
        return field;

    struct error quoted;
    error_format(&quoted, " \"%.*s\"", (int)min_size(len, IGNORED_NAME_SHOWN), name);
    quoted.text[strcspn(quoted.text, "\n")] = '\0';
    if (!strstr(rows->ignored.text, quoted.text))
        error_format(&rows->ignored, "%s%s", rows->ignored.text, quoted.text);
    return field;
}

/* The origin is fixed, so that a second run of an interrupted import continues the first. */
static int place(struct rows *rows, struct launch *launch)
{
    const struct draft *draft = &rows->draft;
    struct error *error = rows->reading->error;
    bool has_start = draft_has(draft, FIELD_START_NS);

    if (rows->reading->recording->launches == 0)
        rows->end_to_end = !has_start;
    if (has_start == rows->end_to_end)
        return draft_refuse(draft, FIELD_START_NS, "either every launch has a start or none has",
                            error);
    if (!has_start)
        launch->start_ns = rows->next_start_ns;
    if (!launch_is_valid(launch))
        return error_set(error, -EINVAL, "the launch would end after the year 2262");
    return 0;
}

int rows_add(struct rows *rows)
{
    struct recording *recording = rows->reading->recording;
    struct error *error = rows->reading->error;
    struct recorded_track track;
    struct launch launch;
    struct shape shape;
    const struct buf *name;

    int rc = draft_launch(&rows->draft, &launch, &shape, &name, error);
    if (rc == 0)
        rc = place(rows, &launch);
    if (rc == 0)
        rc = draft_track(&rows->draft, recording, &track, error);
    if (rc != 0)
        return rc;
    rows->next_start_ns = launch_end_ns(&launch);
    return recording_add(recording, track, &launch, &shape, name, error);
}
