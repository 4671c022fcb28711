#include "base/parse_time.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/clock.h"

#define DIGITS "0123456789"

static const struct {
    const char *names[5];
    int64_t ns;
} units[] = {
    {{"ns"}, 1},
    {{"us", "µs"}, NS_PER_US},
    {{"ms"}, NS_PER_MS},
    {{"s", "sec", "secs", "second", "seconds"}, NS_PER_SECOND},
    {{"m", "min", "mins", "minute", "minutes"}, NS_PER_MINUTE},
    {{"h", "hr", "hrs", "hour", "hours"}, NS_PER_HOUR},
    {{"d", "day", "days"}, NS_PER_DAY},
    {{"w", "week", "weeks"}, 7 * NS_PER_DAY},
};

/* A date and time of day as it was written. */
struct civil {
    struct tm tm;
    int64_t fraction_ns;
    bool has_zone;
    int offset_s; /* east of UTC */
};

static bool take(const char **at, const char *one_of)
{
    bool found = **at && strchr(one_of, **at);
    *at += found;
    return found;
}

static void skip_spaces(const char **at)
{
    *at += strspn(*at, " ");
}

/* Steps over ".25" and returns that part of the unit, rounded down. */
static int64_t take_fraction(const char **at, int64_t unit_ns)
{
    const char *point = *at;
    size_t len = *point == '.' || *point == ',' ? strspn(point + 1, DIGITS) : 0;
    int64_t ns = 0;
    for (size_t i = len; i > 0; i--)
        ns = (ns + (point[i] - '0') * unit_ns) / 10;
    *at += len ? len + 1 : 0;
    return ns;
}

/* Steps over "1.25" and adds that many units to `sum`. */
static int take_amount(const char **at, int64_t unit_ns, int64_t *sum)
{
    size_t len = strspn(*at, DIGITS);
    int64_t ns = 0;
    bool overflows = false;
    for (size_t i = 0; i < len; i++) {
        overflows |= __builtin_mul_overflow(ns, 10, &ns);
        overflows |= __builtin_add_overflow(ns, ((*at)[i] - '0') * unit_ns, &ns);
    }
    if (len == 0)
        return -EINVAL;
    *at += len;
    overflows |= __builtin_add_overflow(ns, take_fraction(at, unit_ns), &ns);
    overflows |= __builtin_add_overflow(*sum, ns, sum);
    return overflows ? -ERANGE : 0;
}

/* 0 if it is none. */
static int64_t take_unit(const char **at)
{
    size_t len = strcspn(*at, DIGITS " ");
    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        for (size_t j = 0; j < ARRAY_LEN(units[i].names) && units[i].names[j]; j++) {
            if (strlen(units[i].names[j]) == len && memcmp(units[i].names[j], *at, len) == 0) {
                *at += len;
                return units[i].ns;
            }
        }
    }
    return 0;
}

static int take_duration(const char **at, int64_t *ns)
{
    *ns = 0;
    do {
        const char *number = *at;
        *at += strspn(*at, DIGITS);
        take_fraction(at, 0);
        skip_spaces(at);
        int64_t unit_ns = take_unit(at);
        int rc = unit_ns ? take_amount(&number, unit_ns, ns) : -EINVAL;
        if (rc < 0)
            return rc;
        skip_spaces(at);
    } while (strspn(*at, DIGITS));
    return 0;
}

int parse_duration(const char *text, int64_t *ns)
{
    int64_t length;
    int rc = take_duration(&text, &length);
    if (rc < 0 || *text)
        return rc < 0 ? rc : -EINVAL;
    *ns = length;
    return 0;
}

static bool take_digits(const char **at, size_t count, int max, int *value)
{
    if (strspn(*at, DIGITS) < count)
        return false;
    for (*value = 0; count > 0; count--)
        *value = *value * 10 + *(*at)++ - '0';
    return *value <= max;
}

/* The next two digits of a time, with or without their colon. They may be absent. */
static bool take_sixtieths(const char **at, int max, int *value)
{
    return !(take(at, ":") || strspn(*at, DIGITS)) || take_digits(at, 2, max, value);
}

static bool take_zone(const char **at, struct civil *civil)
{
    skip_spaces(at);
    if (**at == '\0')
        return true;
    civil->has_zone = true;
    if (strcasecmp(*at, "Z") == 0 || strcasecmp(*at, "UTC") == 0) {
        *at += strlen(*at);
        return true;
    }
    int sign = **at == '-' ? -1 : 1;
    int hours;
    int minutes = 0;
    if (!take(at, "+-") || !take_digits(at, 2, 23, &hours) || !take_sixtieths(at, 59, &minutes))
        return false;
    civil->offset_s = sign * (hours * 3600 + minutes * 60);
    return true;
}

/* A time of day and its zone, up to the end of the text. */
static bool read_clock(const char *at, struct civil *civil)
{
    struct tm *tm = &civil->tm;
    size_t hour_digits = at[0] && at[1] == ':' ? 1 : 2;
    if (!take_digits(&at, hour_digits, 23, &tm->tm_hour) || !take_sixtieths(&at, 59, &tm->tm_min))
        return false;
    const char *seconds = at;
    if (!take_sixtieths(&at, 60, &tm->tm_sec))
        return false;
    if (at != seconds)
        civil->fraction_ns = take_fraction(&at, NS_PER_SECOND);
    return take_zone(&at, civil) && *at == '\0';
}

static bool read_date_and_clock(const char *at, struct civil *civil)
{
    struct tm *tm = &civil->tm;
    if (!take_digits(&at, 4, 9999, &tm->tm_year))
        return false;
    bool extended = take(&at, "-");
    if (!take_digits(&at, 2, 12, &tm->tm_mon) || take(&at, "-") != extended ||
        !take_digits(&at, 2, 31, &tm->tm_mday))
        return false;
    tm->tm_year -= 1900;
    tm->tm_mon -= 1;

    struct tm normalised = *tm;
    (void)timegm(&normalised);
    if (normalised.tm_mon != tm->tm_mon)
        return false;
    return *at == '\0' || (take(&at, "Tt ") && read_clock(at, civil));
}

static int civil_to_ns(struct civil civil, int64_t *ns)
{
    civil.tm.tm_isdst = -1;
    int64_t seconds = civil.has_zone ? timegm(&civil.tm) - civil.offset_s : mktime(&civil.tm);
    if (__builtin_mul_overflow(seconds, NS_PER_SECOND, ns) ||
        __builtin_add_overflow(*ns, civil.fraction_ns, ns))
        return -ERANGE;
    return 0;
}

/* That time of day, so many days before the day that it is now in its zone. */
static int days_before(struct civil civil, int days, int64_t now_ns, int64_t *ns)
{
    time_t now = now_ns / NS_PER_SECOND + civil.offset_s;
    struct tm today;
    tzset();
    if (!(civil.has_zone ? gmtime_r(&now, &today) : localtime_r(&now, &today)))
        return -ERANGE;
    civil.tm.tm_year = today.tm_year;
    civil.tm.tm_mon = today.tm_mon;
    civil.tm.tm_mday = today.tm_mday - days;
    return civil_to_ns(civil, ns);
}

static int read_time(const char *text, int64_t now_ns, int64_t *ns)
{
    struct civil civil = {0};
    if (strcmp(text, "now") == 0) {
        *ns = now_ns;
        return 0;
    }
    if (strcmp(text, "today") == 0 || strcmp(text, "yesterday") == 0)
        return days_before(civil, text[0] == 'y', now_ns, ns);
    if (take(&text, "@")) {
        int rc = take_amount(&text, NS_PER_SECOND, ns);
        return *text ? -EINVAL : rc;
    }
    if (text[strspn(text, DIGITS)] == ':') {
        int rc = read_clock(text, &civil) ? days_before(civil, 0, now_ns, ns) : -EINVAL;
        return rc == 0 && *ns > now_ns ? days_before(civil, 1, now_ns, ns) : rc;
    }
    if (read_date_and_clock(text, &civil))
        return civil_to_ns(civil, ns);

    int64_t length;
    bool has_sign = take(&text, "-");
    int rc = take_duration(&text, &length);
    if (rc < 0 || (*text && (has_sign || strcmp(text, "ago") != 0)))
        return rc < 0 ? rc : -EINVAL;
    return __builtin_sub_overflow(now_ns, length, ns) ? -ERANGE : 0;
}

int parse_time(const char *text, int64_t now_ns, int64_t *ns)
{
    int64_t time = 0;
    int rc = read_time(text, now_ns, &time);
    if (rc == 0)
        *ns = time;
    return rc;
}
