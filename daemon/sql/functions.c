#include "daemon/sql/functions.h"

#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "base/parse_time.h"
#include "proto/sql.h"

/* Of the lengths of a text and of what is sought in it. It allows about a tenth of a second. */
#define PRODUCT_MAX (INT64_C(1) << 25)

enum {
    PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
    PRECISION_DIGITS_MAX = 4,
};

static const char allowed[] =
    " avg count group_concat max min sum total"
    " cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank"
    " row_number"
    " coalesce ifnull iif nullif typeof"
    " abs ceil ceiling exp floor ln log log10 log2 mod pow power random round sign sqrt trunc"
    " char format glob hex instr length like lower ltrim printf quote replace rtrim substr"
    " substring trim unicode upper"
    " current_date current_time current_timestamp date datetime julianday strftime time time_ns"
    " unixepoch ";

bool sql_function_is_allowed(const char *name)
{
    size_t len = strlen(name);
    for (const char *space = allowed; space[1]; space = strchr(space + 1, ' '))
        if (strcspn(space + 1, " ") == len && strncasecmp(space + 1, name, len) == 0)
            return true;
    return false;
}

static const char *check_search(int argc, sqlite3_value **argv)
{
    /* The length of a number would be that of its text, which is short. */
    int64_t product = 1;
    for (int i = 0; i < argc && i < 2; i++)
        if (sqlite3_value_type(argv[i]) == SQLITE_TEXT ||
            sqlite3_value_type(argv[i]) == SQLITE_BLOB)
            product *= sqlite3_value_bytes(argv[i]);
    return product > PRODUCT_MAX ? "the texts are too long to search one for the other" : NULL;
}

/* "%.2000000000c" counts that far, even after its result has grown too long. */
static const char *check_format(int argc, sqlite3_value **argv)
{
    const char *at = argc ? (const char *)sqlite3_value_text(argv[0]) : NULL;
    while (at && (at = strchr(at, '%'))) {
        at += 1 + strspn(at + 1, "-+ #!,*0123456789l");
        if (*at == '.' && (at[1] == '*' || strspn(at + 1, "0123456789") > PRECISION_DIGITS_MAX))
            return "write a precision as at most four digits";
        at += *at == '%';
    }
    return NULL;
}

static const struct guarded {
    const char *name;
    int argc;
    const char *(*check)(int argc, sqlite3_value **argv); /* the reason to refuse, or NULL */
} guarded[] = {
    {"glob", 2, check_search},    {"instr", 2, check_search},   {"like", 2, check_search},
    {"like", 3, check_search},    {"ltrim", 2, check_search},   {"rtrim", 2, check_search},
    {"trim", 2, check_search},    {"replace", 3, check_search}, {"printf", -1, check_format},
    {"format", -1, check_format},
};

/* A function that is replaced cannot be called any more, so the guard calls it on a connection
 * where it has not been. */
struct guard {
    const struct guarded *function;
    struct sql_session *session;
    sqlite3 *plain;     /* these two are made by the first call */
    sqlite3_stmt *call; /* for the last number of arguments */
};

static void free_guard(void *data)
{
    struct guard *guard = data;
    sqlite3_finalize(guard->call);
    sqlite3_close(guard->plain);
    free(guard);
}

static int prepare_call(struct guard *guard, int argc)
{
    if (guard->call && sqlite3_bind_parameter_count(guard->call) == argc)
        return SQLITE_OK;
    if (!guard->plain) {
        int code = sqlite3_open_v2(":memory:", &guard->plain,
                                   SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
        if (code != SQLITE_OK)
            return code;
        sqlite3_limit(guard->plain, SQLITE_LIMIT_LENGTH, SQL_VALUE_MIB_MAX << 20);
    }

    /* format() is a later name of printf(). */
    struct buf sql = {0};
    buf_printf(&sql, "SELECT %s(", guard->function->argc < 0 ? "printf" : guard->function->name);
    for (int i = 0; i < argc; i++)
        buf_puts(&sql, i ? ", ?" : "?");
    buf_putc(&sql, ')');
    const char *text = buf_text(&sql);

    sqlite3_finalize(guard->call);
    guard->call = NULL;
    int code =
        sql.failed ? SQLITE_NOMEM : sqlite3_prepare_v2(guard->plain, text, -1, &guard->call, NULL);
    buf_free(&sql);
    return code;
}

static void refuse(sqlite3_context *context, const char *name, const char *reason)
{
    struct error error;
    error_format(&error, "%s(): %s", name, reason);
    sqlite3_result_error(context, error.text, -1);
}

static void call_guarded(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct guard *guard = sqlite3_user_data(context);
    const char *reason = db_is_interrupted(guard->session->reader->db)
                             ? "interrupted"
                             : guard->function->check(argc, argv);
    if (reason) {
        refuse(context, guard->function->name, reason);
        return;
    }

    int code = prepare_call(guard, argc);
    for (int i = 0; code == SQLITE_OK && i < argc; i++)
        code = sqlite3_bind_value(guard->call, i + 1, argv[i]);
    if (code == SQLITE_OK && (code = sqlite3_step(guard->call)) == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(guard->call, 0));
    else if (code == SQLITE_ERROR)
        refuse(context, guard->function->name, sqlite3_errmsg(guard->plain));
    else
        sqlite3_result_error_code(context, code);
    sqlite3_reset(guard->call);
}

static void call_time_ns(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const struct sql_session *session = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(argv[0]);
    int64_t time_ns;
    (void)argc;

    if (text && parse_time(text, session->now_ns, &time_ns) == 0)
        sqlite3_result_int64(context, time_ns);
    else if (sqlite3_value_type(argv[0]) != SQLITE_NULL)
        refuse(context, "time_ns",
               "give a time such as '15m', '03:12', '2025-06-30T03:12:00Z' or '@1751253120.5'");
}

int sql_functions_create(sqlite3 *sqlite, struct sql_session *session)
{
    int code =
        sqlite3_create_function(sqlite, "time_ns", 1, PURE, session, call_time_ns, NULL, NULL);
    for (size_t i = 0; code == SQLITE_OK && i < ARRAY_LEN(guarded); i++) {
        struct guard *guard = malloc(sizeof(*guard));
        if (!guard)
            return SQLITE_NOMEM;
        *guard = (struct guard){.function = &guarded[i], .session = session};
        code = sqlite3_create_function_v2(sqlite, guarded[i].name, guarded[i].argc, PURE, guard,
                                          call_guarded, NULL, NULL, free_guard);
    }
    return code;
}
