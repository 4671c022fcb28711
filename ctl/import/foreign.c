#include "ctl/import/foreign.h"

#include <strings.h>

#include "base/array.h"
#include "ctl/import/csv_header.h"
#include "ctl/import/paths.h"

#define NCU_PAGE "--page raw --csv --print-units base"
#define ROCPROF_AGAIN "'rocprofv3 --kernel-trace --output-format csv -- PROGRAM'"
#define NVPROF_ADVICE                                                                              \
    ", which is not supported. Record again with 'kstatctl run' or with Nsight Systems"

enum {
    PACKET_TAG = 0x0a, /* protobuf: field 1, with a length */
    PACKETS_CHECKED = 4,
    KEY_WITHIN = 64,
};

struct foreign {
    const char *text; /* {file} is the path, and {stem} that without its extension */

    /* Any one of these shows it. */
    const char *magic;
    size_t magic_len;
    bool (*recognizes)(const char *head, size_t len);
    struct csv_marks header;
    const char *table;
    const char *const *extensions;

    /* A file beside it, with this in place of that part of the name, says the same. */
    const char *twin;
    const char *twin_replaces;
};

#define MAGIC(bytes) .magic = (bytes), .magic_len = sizeof(bytes) - 1

/* Perfetto's files have no magic number, but are a run of packets, each with its length. */
static bool is_perfetto(const char *head, size_t len)
{
    const uint8_t *bytes = (const uint8_t *)head;
    size_t at = 0;

    for (int count = 0; count < PACKETS_CHECKED; count++) {
        size_t size = 0;
        if (at >= len || bytes[at++] != PACKET_TAG)
            return false;
        for (unsigned shift = 0; at < len && shift <= 21; shift += 7) {
            size |= (size_t)(bytes[at] & 0x7f) << shift;
            if (bytes[at++] < 0x80)
                break;
        }
        at += size;
    }
    return memchr(head, '\0', len) != NULL;
}

static bool is_rocprof_json(const char *head, size_t len)
{
    static const char key[] = "\"rocprofiler-sdk-tool\"";
    return memmem(head, len < KEY_WITHIN ? len : KEY_WITHIN, key, strlen(key)) != NULL;
}

static bool is_nvprof_log(const char *head, size_t len)
{
    static const char mark[] = "== Profiling result:";
    return memmem(head, len, mark, strlen(mark)) != NULL;
}

const struct foreign foreign_ncu_output = {
    .text = "output of Nsight Compute, but not its raw page as CSV. Make that with 'ncu --import "
            "REPORT.ncu-rep " NCU_PAGE " > raw.csv', or give those options to ncu as it records",
};

static const struct foreign kstat_database = {
    .text = "a database of kstat. Query it with 'kstatctl summary --db {file}', or copy its "
            "launches with 'kstatctl export --db {file} --format csv | kstatctl import -'",
};

static const char nsys_table[] =
    "a table from nsys stats, which is not read. Import the .sqlite file that it was made from, or "
    "make that with 'nsys export --type sqlite --output report.sqlite REPORT.nsys-rep'";
static const char old_rocprof[] =
    "output of rocprof v1 or v2, which is not supported. Record again with " ROCPROF_AGAIN;
static const char other_rocprof[] =
    "a table of rocprof, but no kernel trace. Import the kernel_trace.csv of " ROCPROF_AGAIN;

/* The first that fits is taken. */
static const struct foreign formats[] = {
    {
        "a report of Nsight Systems. Make a file to import with 'nsys export --type sqlite "
        "--output {stem}.sqlite {file}'",
        MAGIC("NVIDIA Tegra Profiler Report"),
        .extensions = CSV_NAMES(".nsys-rep", ".qdrep"),
        .twin = ".sqlite",
        .twin_replaces = ".",
    },
    {
        "an unfinished report of Nsight Systems. Make a file to import with 'QdstrmImporter -i "
        "{file} -o {stem}.nsys-rep && nsys export --type sqlite --output {stem}.sqlite "
        "{stem}.nsys-rep'",
        .extensions = CSV_NAMES(".qdstrm"),
        .twin = ".sqlite",
        .twin_replaces = ".",
    },
    {
        "a report of Nsight Compute. Make a file to import with 'ncu --import {file} " NCU_PAGE
        " > {stem}.csv'",
        MAGIC("NVR\0"),
        .extensions = CSV_NAMES(".ncu-rep"),
    },
    {
        "the details page of Nsight Compute, which is not read. Make the raw page with 'ncu "
        "--import REPORT.ncu-rep " NCU_PAGE " > raw.csv', or give those options to ncu as it "
        "records",
        .header = {.all = CSV_NAMES("Metric Name", "Metric Unit"),
                   .any = CSV_NAMES("Kernel Name", "Process ID"),
                   .anywhere = true},
    },
    {"the raw page of Nsight Compute without its column Kernel Name, which is needed",
     .header = {.all = CSV_NAMES("Process ID", "Process Name"), .any = CSV_NAMES("Context", "CC")}},
    {"a file of nvprof" NVPROF_ADVICE, .table = "StringTable",
     .extensions = CSV_NAMES(".nvvp", ".nvprof")},
    {"output of nvprof" NVPROF_ADVICE, .recognizes = is_nvprof_log,
     .header = {.all = CSV_NAMES("Start", "Duration", "Grid X", "Registers Per Thread")}},
    {"output of nvprof" NVPROF_ADVICE,
     .header = {.all = CSV_NAMES("Time(%)", "Calls", "Avg", "Min", "Max", "Name")}},
    {nsys_table, .header = {.all = CSV_NAMES("CorrId"), .any = CSV_NAMES("GrdX", "Pid")}},
    {nsys_table, .header = {.all = CSV_NAMES("Total Time (ns)"),
                            .any = CSV_NAMES("Instances", "Num Calls", "Count", "Operations")}},
    {nsys_table,
     .header = {.all = CSV_NAMES("Kernel Name"), .any = CSV_NAMES("GridXYZ", "API Name")}},
    {nsys_table, .header = {.all = CSV_NAMES("Total (MB)", "Operation")}},
    {
        "a rocpd database of rocprofv3. Make a kernel_trace.csv to import with 'rocpd convert -i "
        "{file} --output-format csv'",
        .table = "rocpd_kernel_dispatch*",
    },
    {"a database of rocmProfileData, which is not supported. Record again with " ROCPROF_AGAIN,
     .table = "rocpd_op"},
    {old_rocprof, .header = {.all = CSV_NAMES("KernelName", "gpu-id")}},
    {
        "rocprofv3's list of GPUs, which is read with the kernel_trace.csv beside it",
        .header = {.all = CSV_NAMES("Node_Id", "Agent_Type")},
        .twin = "kernel_trace.csv",
        .twin_replaces = "agent_info",
    },
    {other_rocprof, .header = {.all = CSV_NAMES("Name", "Calls", "TotalDurationNs")}},
    {other_rocprof, .header = {.all = CSV_NAMES("Counter_Name", "Counter_Value")}},
    {other_rocprof, .header = {.all = CSV_NAMES("Start_Timestamp", "End_Timestamp"),
                               .any = CSV_NAMES("Domain", "Direction", "Operation")}},
    {old_rocprof, .header = {.all = CSV_NAMES("Dispatch_ID", "GPU_ID")}},
    {"a kernel trace of rocprofv3 without all of the columns Kernel_Name, Start_Timestamp and "
     "End_Timestamp, which are needed",
     .header = {.all = CSV_NAMES("Agent_Id"), .any = CSV_NAMES("Kernel_Id", "Workgroup_Size_X")}},
    {"rocprofv3's JSON, which is not read. Record again with " ROCPROF_AGAIN,
     .recognizes = is_rocprof_json},
    {
        "a Perfetto trace, which is not supported. Have the profiler write a format that is: for "
        "rocprofv3, " ROCPROF_AGAIN,
        .recognizes = is_perfetto,
        .extensions = CSV_NAMES(".pftrace", ".perfetto-trace"),
    },
};

static bool has_content(const struct foreign *foreign, const char *head, size_t len)
{
    struct csv_header header;
    if (foreign->magic && len >= foreign->magic_len &&
        memcmp(head, foreign->magic, foreign->magic_len) == 0)
        return true;
    return (foreign->recognizes && foreign->recognizes(head, len)) ||
           (foreign->header.all && csv_header_find(head, len, &foreign->header, &header));
}

static bool has_extension(const struct foreign *foreign, const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (const char *const *each = foreign->extensions; dot && each && *each; each++)
        if (strcasecmp(dot, *each) == 0)
            return true;
    return false;
}

const struct foreign *foreign_find(const char *head, size_t len, const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (has_content(&formats[i], head, len))
            return &formats[i];
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (has_extension(&formats[i], path))
            return &formats[i];
    return NULL;
}

const struct foreign *foreign_find_database(struct database *database)
{
    if (database->application_id == DATABASE_APPLICATION_ID)
        return &kstat_database;
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (formats[i].table && database_has_table(database, formats[i].table) > 0)
            return &formats[i];
    return NULL;
}

/* As one word of a shell. The command around it stands in quotes, so it has none of its own. */
static void put_word(struct buf *out, const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        if (strchr(" !\"#$&'()*;<>?[\\]^`{|}~", text[i]))
            buf_putc(out, '\\');
        buf_putc(out, text[i]);
    }
}

/* The other tools do not read gzip, so their commands name the unpacked file. */
static void put_text(struct buf *out, const char *text, const char *path)
{
    size_t len = strlen(path);
    bool is_gzipped = len > 3 && strcmp(path + len - 3, ".gz") == 0 && strchr(text, '{');
    len -= is_gzipped ? 3 : 0;
    const char *dot = memrchr(path, '.', len);
    size_t stem_len = dot && dot > path && !strchr(dot, '/') ? (size_t)(dot - path) : len;

    for (const char *mark; (mark = strchr(text, '{')); text = strchr(mark, '}') + 1) {
        buf_put(out, text, (size_t)(mark - text));
        put_word(out, path, strncmp(mark, "{stem}", 6) == 0 ? stem_len : len);
    }
    buf_puts(out, text);
    buf_puts(out, is_gzipped ? ", after gunzip" : "");
}

int foreign_refuse(struct reading *reading, const struct foreign *foreign)
{
    struct buf text = {0};

    put_text(&text, foreign->text, reading->path ? reading->path : "FILE");
    error_format(reading->error, "%s", text.failed ? foreign->text : buf_text(&text));
    buf_free(&text);
    if (foreign->twin)
        paths_find_beside(&reading->twin, reading->path, foreign->twin_replaces, foreign->twin);
    return -ENOMSG;
}
