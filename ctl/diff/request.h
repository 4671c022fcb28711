/* What the run is compared against, and how much worse it may be. */
#ifndef CTL_DIFF_REQUEST_H
#define CTL_DIFF_REQUEST_H

#include "proto/query.h"

struct diff_request {
    struct filter against; /* FILTER_ANY or NULL where nothing was given */
    double fail_over;      /* a fraction, or negative */
};

#define DIFF_REQUEST_EMPTY ((struct diff_request){FILTER_ALL, -1})

struct option_value;
struct options;

/* For the tables of options and of commands. */
int diff_request_set_percent(const struct option_value *value, struct error *error);
int diff_request_check(const struct options *options, struct error *error);

/* The filters of the two sides, without `kernel`. man/kstatctl.1.scd has the rules. */
void diff_request_filters(const struct options *options, struct filter *run,
                          struct filter *baseline);

/* If the baseline is another job or process and only inherited its window, takes that away and
 * returns true. */
bool diff_request_widen(const struct options *options, struct filter *baseline);

#endif
