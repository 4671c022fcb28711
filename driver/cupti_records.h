/* CUPTI's activity records, each as far as all its versions from 12.0 on agree. A real record is
 * longer, by how much no version number tells: step with get_next_record() only. */
#ifndef DRIVER_CUPTI_RECORDS_H
#define DRIVER_CUPTI_RECORDS_H

#include <stdint.h>

struct cupti_record {
    uint32_t kind; /* enum cupti_kind */
};

/* CUpti_ActivityKernel9 to 11. Both times are 0 if they were not collected. */
struct cupti_kernel {
    uint32_t kind;
    uint8_t unused_4[2];
    uint16_t registers;
    uint8_t unused_8[8];
    uint64_t start_ns;
    uint64_t end_ns;
    uint8_t unused_32[8];
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    int32_t grid[3];
    int32_t block[3];
    int32_t static_shared_bytes;
    int32_t dynamic_shared_bytes;
    uint32_t local_bytes; /* of one thread */
    uint8_t unused_88[4];
    uint32_t correlation_id;
    uint8_t unused_96[8];
    const char *name; /* mangled; how long it lasts is not documented */
    uint8_t unused_112[44];
    uint32_t graph_id;
    uint8_t unused_160[16];
    int32_t cluster[3];
};

/* CUpti_ActivityGraphTrace and 2. */
struct cupti_graph {
    uint32_t kind;
    uint32_t correlation_id;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t device; /* INT_MAX: the first node runs on the host */
    uint32_t graph_id;
    uint32_t context;
    uint32_t stream;
};

/* CUpti_ActivityDevice4 to 6. It does not tell how much shared memory a kernel can opt in to. */
struct cupti_device {
    uint32_t kind;
    uint8_t unused_4[28];
    uint32_t warp_size;
    uint8_t unused_36[8];
    uint32_t sm_count;
    uint8_t unused_48[4];
    uint32_t warps_per_sm;
    uint32_t blocks_per_sm;
    uint32_t shared_bytes_per_sm;
    uint32_t registers_per_sm;
    uint32_t registers_per_block;
    uint8_t unused_72[32];
    uint32_t major;
    uint32_t minor;
    uint32_t id;
    uint8_t unused_116[4];
    uint8_t uuid[16];
    const char *name;
    uint8_t is_visible;
    uint8_t is_mig;
    uint8_t unused_146[14];
    uint8_t mig_uuid[16];
};

#endif
