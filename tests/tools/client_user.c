/* A user's program, which the tests compile as C and as C++ against the installed library. */
#include <kstat/kstat.h>
#include <stdio.h>

/* A name that the library uses inside. Linking statically must not mind. */
int wire_put(void);
int wire_put(void)
{
    return 0;
}

int main(void)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    struct kstat_import import = KSTAT_IMPORT_INIT;
    struct kstat_gpu gpu = KSTAT_GPU_INIT;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    struct kstat_client *client;

    launch.name = "vector_add";
    launch.duration_ns = 1500;
    if (import.size != sizeof(import) || kstat_open(&client, &options) < 0 ||
        kstat_register_gpu(client, &gpu, &launch.gpu) < 0 || kstat_record(client, &launch) < 0 ||
        kstat_flush(client, 30000) < 0 || kstat_get_counters(client, &counters) < 0 ||
        counters.stored != 1)
        return 1;
    kstat_close(client);
    puts(kstat_version());
    return wire_put();
}
