#include "daemon/sql/narrowing.h"

#include <stdlib.h>
#include <strings.h>

#include "base/array.h"

#define RANGE_ALL ((struct sql_range){INT64_MIN, INT64_MAX})
#define RANGE_NONE ((struct sql_range){INT64_MAX, INT64_MIN})

/* Given the values of an IN one by one, SQLite tests a text against each as a text, although the
 * list may call for numbers. Only since 3.38 does it tell of an IN, and hand over the whole list.
 */
#define HAS_LISTS (SQLITE_VERSION_NUMBER >= 3038000)

void sql_narrowing_reset(struct sql_narrowing *narrowing)
{
    while (narrowing->count) {
        struct sql_term *term = &narrowing->terms[--narrowing->count];
        while (term->count)
            sqlite3_value_free(term->values[--term->count]);
        free((void *)term->values);
    }
    narrowing->first = RANGE_ALL;
}

int sql_narrowing_takes(sqlite3_index_info *info, int constraint, const struct sql_column *column)
{
    int op = info->aConstraint[constraint].op;
    if (info->aConstraint[constraint].iColumn != 0 && column->scope != SQL_OF_PROCESS &&
        column->scope != SQL_OF_TRACK)
        return 0;
    if (column->type == SQL_INTEGER) {
        bool compares = op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_GT ||
                        op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_LT ||
                        op == SQLITE_INDEX_CONSTRAINT_LE;
        return compares ? op : 0;
    }
#if HAS_LISTS
    if (op == SQLITE_INDEX_CONSTRAINT_EQ &&
        strcasecmp(sqlite3_vtab_collation(info, constraint), "BINARY") == 0)
        return sqlite3_vtab_in(info, constraint, 1) ? SQL_OP_IN : op;
#endif
    return 0;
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

static int keep_value(struct sql_term *term, sqlite3_value *value)
{
    if (array_reserve((void *)&term->values, &term->capacity, term->count + 1, sizeof(void *)) < 0)
        return -ENOMEM;
    term->values[term->count] = sqlite3_value_dup(value);
    return term->values[term->count++] ? 0 : -ENOMEM;
}

static int keep_values(struct sql_term *term, int op, sqlite3_value *operand)
{
    if (op != SQL_OP_IN)
        return keep_value(term, operand);
    int code = SQLITE_DONE;
#if HAS_LISTS
    sqlite3_value *value;
    for (code = sqlite3_vtab_in_first(operand, &value); code == SQLITE_OK;
         code = sqlite3_vtab_in_next(operand, &value))
        if (keep_value(term, value) < 0)
            return -ENOMEM;
#endif
    return code == SQLITE_DONE ? 0 : -ENOMEM;
}

int sql_narrowing_add(struct sql_narrowing *narrowing, const struct sql_column *column,
                      bool is_first, int op, sqlite3_value *value)
{
    struct sql_range *range = &narrowing->first;
    if (!is_first) {
        struct sql_term *term = &narrowing->terms[narrowing->count++];
        *term = (struct sql_term){.column = column, .range = RANGE_ALL};
        if (column->type == SQL_TEXT)
            return keep_values(term, op, value);
        range = &term->range;
    }

    /* Reading a value as a number changes it, and the statement may still need this one. */
    sqlite3_value *copy = sqlite3_value_dup(value);
    if (!copy)
        return -ENOMEM;
    tighten(range, op, copy);
    sqlite3_value_free(copy);
    return 0;
}

/* Whether `job = 4711` compares texts or numbers depends on where the number came from. Either
 * way the text must read as that number, give or take how SQLite rounds a long one. */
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
    if (value.type == DB_INTEGER)
        return value.integer >= term->range.low && value.integer <= term->range.high;
    for (size_t i = 0; value.type == DB_TEXT && i < term->count; i++)
        if (may_equal(&value, term->values[i]))
            return true;
    return false;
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
