#include "ctl/top/sample.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"

struct sample *sample_new(const struct subject *subject)
{
    struct sample *sample = calloc(1, sizeof(*sample));
    if (!sample)
        return NULL;
    subject_copy(&sample->subject, subject);
    sample->taken_ns = clock_wall_ns();
    sample->nodes = json_object();
    bool whole = sample->nodes != NULL;
    for (size_t i = 0; i < PANE_KINDS; i++) {
        sample->rows[i] = json_array();
        whole &= sample->rows[i] != NULL;
    }
    if (whole)
        return sample;
    sample_free(sample);
    return NULL;
}

static bool copy(json_t **to, const json_t *from)
{
    json_decref(*to);
    *to = json_deep_copy(from);
    return *to != NULL;
}

int sample_copy(struct sample *sample, const struct sample *from, size_t panes)
{
    bool whole = copy(&sample->nodes, from->nodes);
    for (size_t i = 0; i < panes; i++)
        whole &= copy(&sample->rows[i], from->rows[i]);
    sample->coverage = from->coverage;
    sample->untimed = from->untimed;
    sample->from_epoch = from->from_epoch;
    sample->taken_ns = from->taken_ns;
    sample->partial = true;
    return whole ? 0 : -ENOMEM;
}

int sample_keep_absences(struct sample *sample)
{
    const struct absences *borrowed = sample->coverage.absences;
    if (!borrowed)
        return 0;
    sample->coverage.absences = &sample->absences;
    return absences_copy(&sample->absences, borrowed);
}

size_t sample_nodes_asked(const struct sample *sample)
{
    return json_object_size(sample->nodes) + sample->absences.count;
}

void sample_free(struct sample *sample)
{
    if (!sample)
        return;
    for (size_t i = 0; i < PANE_KINDS; i++)
        json_decref(sample->rows[i]);
    json_decref(sample->nodes);
    absences_free(&sample->absences);
    subject_free(&sample->subject);
    stats_free(&sample->kernel);
    buf_free(&sample->nearby);
    free(sample);
}
