#include "daemon/sql/narrowing.h"

#include <stdlib.h>
#include <strings.h>

#define RANGE_ALL ((struct sql_range){INT64_MIN, INT64_MAX})
#define RANGE_NONE ((struct sql_range){INT64_MAX, INT64_MIN})

void sql_narrowing_reset(struct sql_narrowing *narrowing)
{
    for (size_t i = 0; i < narrowing->count; i++)
        sqlite3_value_free(narrowing->terms[i].equal);
    narrowing->count = 0;
    narrowing->first = RANGE_ALL;
}

bool sql_narrowing_takes(const struct sql_column *column, bool is_first, int op,
                         const char *collation)
{
    if (!is_first && column->scope != SQL_OF_PROCESS && column->scope != SQL_OF_TRACK)
        return false;
    if (column->type == SQL_TEXT)
        return op == SQLITE_INDEX_CONSTRAINT_EQ && strcasecmp(collation, "BINARY") == 0;
    return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_GT ||
           op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_LT ||
           op == SQLITE_INDEX_CONSTRAINT_LE;
}

/* The integers on either side of a value, as SQLite orders it among them. */
static struct sql_range surround(sqlite3_value *value)
{
    /* An integer column makes a number of any text that looks like one. */
    int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_INTEGER)
        return (struct sql_range){sqlite3_value_int64(value), sqlite3_value_int64(value)};

    /* Other texts, and blobs, come after all numbers. */
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(value) : 0x1p63;
    if (real >= 0x1p63)
        return (struct sql_range){INT64_MAX, INT64_MAX};
    if (real <= -0x1p63)
        return (struct sql_range){INT64_MIN, INT64_MIN};
    int64_t whole = (int64_t)real;
    return (struct sql_range){whole - (real < (double)whole), whole + (real > (double)whole)};
}

/* A strict bound is taken as the one that includes its end. */
static void tighten(struct sql_range *range, int op, sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        *range = RANGE_NONE;
        return;
    }
    struct sql_range near = surround(value);
    if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE)
        range->low = max_i64(range->low, near.low);
    if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE)
        range->high = min_i64(range->high, near.high);
}

int sql_narrowing_add(struct sql_narrowing *narrowing, const struct sql_column *column,
                      bool is_first, int op, sqlite3_value *value)
{
    /* Reading a value as a number changes it, and the statement may still need this one. */
    sqlite3_value *copy = sqlite3_value_dup(value);
    if (!copy)
        return -ENOMEM;

    struct sql_term term = {column, RANGE_ALL, NULL};
    if (column->type == SQL_TEXT) {
        term.equal = copy;
    } else {
        tighten(is_first ? &narrowing->first : &term.range, op, copy);
        sqlite3_value_free(copy);
    }
    if (!is_first)
        narrowing->terms[narrowing->count++] = term;
    return 0;
}

/* Whether `job = 4711` compares texts or numbers depends on where the number came from. Equal
 * integers have equal texts only if they read as the same number, so that covers both. */
static bool may_equal(const struct db_value *text, sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_TEXT: {
        const void *chars = sqlite3_value_text(value);
        return !chars || ((size_t)sqlite3_value_bytes(value) == text->len &&
                          memcmp(chars, text->data, text->len) == 0);
    }
    case SQLITE_INTEGER: {
        double read = strtod(text->data, NULL);
        double distance = read - (double)sqlite3_value_int64(value);
        return distance * distance <= read * read * 1e-24;
    }
    case SQLITE_FLOAT:
        return true;
    default:
        return false;
    }
}

static bool may_hold(const struct sql_term *term, const struct sql_row *row)
{
    struct db_value value = term->column->get(row);
    if (value.type == DB_NULL)
        return false;
    return term->equal ? may_equal(&value, term->equal)
                       : value.integer >= term->range.low && value.integer <= term->range.high;
}

bool sql_narrowing_admits(const struct sql_narrowing *narrowing, const struct process *process,
                          const struct track *track)
{
    struct sql_row row = {.process = process, .track = track};
    for (size_t i = 0; i < narrowing->count; i++)
        if (!may_hold(&narrowing->terms[i], &row))
            return false;
    return true;
}

struct window sql_narrowing_window(const struct sql_narrowing *narrowing, struct window window)
{
    window.since_ns = max_i64(window.since_ns, narrowing->first.low);
    window.until_ns = min_i64(window.until_ns, add_saturated(narrowing->first.high, 1));
    window.until_ns = max_i64(window.until_ns, window.since_ns);
    return window;
}
