/* What is kept of each function once its module is gone, so that the worst can be shown first. */
#ifndef CTL_PTX_RESULTS_H
#define CTL_PTX_RESULTS_H

#include "ctl/ptx/reading.h"
#include "gpu/occupancy.h"

/* Where the block size for the occupancy comes from. */
enum ptx_block_origin {
    PTX_BLOCK_REQUIRED, /* .reqntid */
    PTX_BLOCK_GIVEN,    /* --block */
    PTX_BLOCK_LARGEST,  /* .maxntid */
    PTX_BLOCK_BEST,
};

struct ptx_remark {
    enum ptx_severity severity;
    enum ptx_category category;
    int32_t line;
    int32_t source_line;     /* 0: not known */
    const char *source_file; /* or NULL */
    const char *message;
};

struct ptx_result {
    size_t order; /* of reading */
    const char *file;
    const char *name;
    const char *demangled_name;
    const char *target; /* or NULL */
    const struct gpu_arch *arch;
    int32_t line;
    bool entry;

    struct ptx_report report; /* without `function` and `findings` */
    struct ptx_remark *remarks;
    size_t remark_count;

    struct ptx_assembly assembly;
    struct occupancy_demand demand; /* 0 threads: the occupancy is not known */
    struct occupancy occupancy;
    enum ptx_block_origin block_origin;
};

/* Start from ptx_results_for(). */
struct ptx_results {
    const struct ptx_request *request;
    struct ptx_result *items;
    size_t count;
    size_t capacity;
    int64_t severities[PTX_SEVERITIES];
    struct dict texts;
};

struct ptx_results ptx_results_for(const struct ptx_request *request);
void ptx_results_free(struct ptx_results *results);

/* Returns 0 or -ENOMEM. */
int ptx_results_add(struct ptx_results *results, const struct ptx_item *item);

/* By critical findings, then warnings, then the rest, and otherwise as they were read. */
void ptx_results_rank(struct ptx_results *results);

#endif
