/* The least that a program needs to record a kernel launch.
 *
 *     cc record.c $(pkg-config --cflags --libs kstat) -o record
 *     ./record && kstatctl kernels --job example
 *
 * No kernel runs here, so the duration is made up. A real program takes it from the GPU's events.
 */
#include <kstat/kstat.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.job = "example";

    /* This succeeds without a daemon too: launches wait in memory until there is one. */
    struct kstat_client *client;
    int rc = kstat_open(&client, &options);
    if (rc < 0) {
        fprintf(stderr, "record: cannot open a client: %s\n", strerror(-rc));
        return 1;
    }

    /* What is left unset is reported as unknown, and the start is the moment of the call. */
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = "vector_add";
    launch.grid[0] = 4096;
    launch.block[0] = 256;
    launch.duration_ns = 1500;
    rc = kstat_record(client, &launch);

    /* A job need not flush. This program does, to be able to say that the launch is stored. */
    if (rc == 0)
        rc = kstat_flush(client, 5000);
    kstat_close(client);

    if (rc < 0) {
        fprintf(stderr, "record: not stored: %s. Is kstatd running?\n", strerror(-rc));
        return 1;
    }
    puts("stored one launch of vector_add");
    return 0;
}
