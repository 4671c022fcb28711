#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(struct error *error, const char *format, ...)
{
    struct error fresh;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(fresh.text, sizeof(fresh.text), format, args);
    va_end(args);
    *error = fresh;
}
