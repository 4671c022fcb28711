/* A real kstatd with default settings, in the current folder. */
#ifndef BENCH_DAEMON_H
#define BENCH_DAEMON_H

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

#define DAEMON_SOCKET_DIR "run"
#define DAEMON_DB "kstat.db"

/* Returns once it answers. */
pid_t daemon_start(void);
pid_t daemon_start_with(const char *const *flags);

/* Runs one of kstat's programs to its end. The second gives what it printed. */
void daemon_run(const char *const *argv);
json_t *daemon_run_json(const char *const *argv);

/* Returns once it has exited cleanly. */
void daemon_stop(pid_t daemon);

/* An integer in the first row of `kstatctl COMMAND`. */
int64_t daemon_ask(const char *command, const char *key);

/* Returns once all that is stored is rolled up. */
void daemon_settle(void);

/* Fails unless it holds just so many launches, which took that long in all. */
void daemon_verify(int64_t launches, int64_t total_ns);

/* The database with its WAL. */
int64_t daemon_file_bytes(void);

#endif
