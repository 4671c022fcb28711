/* A report as one HTML page that needs nothing else. All of it is there without its script, which
 * only sorts and filters. */
#ifndef CTL_REPORT_PAGE_H
#define CTL_REPORT_PAGE_H

#include "ctl/report/report.h"

/* A source file that embed.awk has compiled in. */
struct page_asset {
    const char *text;
    const char *sha256; /* in base64 */
};

extern const struct page_asset page_css;
extern const struct page_asset page_js;

void page_put(struct buf *out, const struct report *report);

#endif
