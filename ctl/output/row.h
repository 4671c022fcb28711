/* A row of a table: a JSON object, whose keys the columns name.
 *
 * When memory runs out the row is freed and becomes NULL. These calls then do nothing and
 * table_add() reports it, so nobody else has to check. */
#ifndef CTL_OUTPUT_ROW_H
#define CTL_OUTPUT_ROW_H

#include <jansson.h>
#include <stdint.h>

#include "proto/stats.h"

/* Takes the reference to `value`. */
void row_set(json_t **row, const char *key, json_t *value);

/* UNKNOWN and NULL become null. The text may hold any bytes. */
void row_set_number(json_t **row, const char *key, int64_t value);
void row_set_real(json_t **row, const char *key, double value);
void row_set_text(json_t **row, const char *key, const char *text);

/* launches, total_ns, mean_ns, min_ns, max_ns, p50_ns, p95_ns, p99_ns, first_ns, end_ns,
 * theoretical_occupancy and achieved_occupancy. */
void row_set_stats(json_t **row, const struct stats *stats);

/* `part` over `whole`, or null if either is not known or the whole is 0. */
void row_set_share(json_t **row, const char *key, int64_t part, int64_t whole);

/* Copies in every key of the object, if it is one. */
void row_set_all(json_t **row, json_t *object);

/* Takes the reference to `value`. The array becomes NULL as a row does. */
void row_append(json_t **array, json_t *value);

/* UNKNOWN unless the key holds an integer that is not negative. */
int64_t row_number(const json_t *row, const char *key);

/* False unless the key holds true. */
bool row_flag(const json_t *row, const char *key);

/* "" unless the key holds a string. */
const char *row_text(const json_t *row, const char *key);

/* Takes out of every row each key, up to a NULL, that has one value in them all. */
void rows_drop_uniform(json_t *rows, const char *const *keys);

#endif
