/* A report for programs: a row for each kernel, and in JSON the other sections beside them. */
#ifndef CTL_REPORT_DATA_H
#define CTL_REPORT_DATA_H

#include "ctl/report/report.h"

/* In the options' format, which is JSON or CSV. */
int data_print(const struct report *report, struct error *error);

#endif
