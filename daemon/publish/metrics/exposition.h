/* Prometheus's text format, version 0.0.4. */
#ifndef DAEMON_PUBLISH_METRICS_EXPOSITION_H
#define DAEMON_PUBLISH_METRICS_EXPOSITION_H

#include "base/buf.h"

#define EXPOSITION_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* The labels of a sample, as any number of lists that label_put() made. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Adds to a list of labels, unless the value is NULL or empty. It may be any bytes, and is made
 * printable. One that is then longer than `bytes_max` is cut and ends in "...". */
void label_put(struct buf *list, const char *name, const char *value, size_t bytes_max);

/* The same, but a value that is cut ends in a hash of the whole, and so stays distinct. */
void label_put_distinct(struct buf *list, const char *name, const char *value, size_t bytes_max);

void label_put_number(struct buf *list, const char *name, int64_t value);
void label_put_hash(struct buf *list, const char *name, uint64_t hash);

/* The samples of one metric, which must be written together. One without any leaves no trace. */
struct family {
    struct buf *out;
    const char *name; /* a counter's ends in _total */
    const char *help;
    const char *type; /* NULL: "counter" or "gauge", by the name */
    bool begun;
};

/* `labels` may be NULL. */
void family_put(struct family *family, const char *const *labels, double value);

/* For the parts of a histogram: "_bucket". */
void family_put_part(struct family *family, const char *suffix, const char *const *labels,
                     double value);

/* A whole metric of one sample with no labels. */
void family_put_alone(struct buf *out, const char *name, const char *help, double value);

#endif
