/* Launches to export, and an export that collects its text. */
#ifndef TESTS_UNIT_EXPORT_FIXTURE_H
#define TESTS_UNIT_EXPORT_FIXTURE_H

#include <jansson.h>

#include "daemon/export/export.h"

#define FIXTURE_START_NS INT64_C(1766650000000000001)

/* A launch that owns what it refers to. fixture_put() sets the pointers between the parts. */
struct sample {
    struct launch launch;
    struct kernel kernel;
    struct kernel_shape shape;
    struct process process;
    struct track track;
};

/* With every field known, and no two alike. Its ids are 1. */
struct sample sample_full(void);

/* With nothing known that may be unknown. Its ids are 2. */
struct sample sample_bare(void);

struct fixture {
    struct export *export;
    struct buf text;
};

/* A Chrome trace counts from FIXTURE_START_NS. */
struct fixture fixture_begin(const char *format, int64_t rank);
void fixture_put(struct fixture *fixture, struct sample sample);

/* Ends and closes the export. The text is the caller's to free. */
char *fixture_end(struct fixture *fixture);

/* Fails the test unless the text is strict JSON with no repeated key. */
json_t *parse_strictly(const char *text);

/* Compares with JSON in which ' stands for ". */
void assert_json(const json_t *actual, const char *expected);

#endif
