/* The ingest socket. A batch goes from the loop to the writer: by way of the attribution thread if
 * it is a process's first, and of the naming thread if it has mangled names. Its acknowledgement
 * comes back through the loop after the commit. */
#ifndef DAEMON_INGEST_INGEST_H
#define DAEMON_INGEST_INGEST_H

#include "daemon/endpoint.h"
#include "daemon/store/writer.h"

struct ingest;
struct metrics;

/* `node` is borrowed, and so is `metrics`, which may be NULL. */
int ingest_open(struct mailbox *mailbox, struct writer *writer, const char *path, const char *node,
                struct metrics *metrics, struct ingest **out, struct error *error);

/* Runs the loop until the batches that were taken are stored. Not from inside the loop. */
void ingest_close(struct ingest *ingest);

struct endpoint *ingest_endpoint(struct ingest *ingest);

#endif
