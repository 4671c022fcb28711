/* The launches of one file, held in an unlinked temporary file until all of it has been read.
 *
 * Launches go in as the file has them and come out process by process, always in the same order.
 * Memory does not grow with their number, nor with the number of names. */
#ifndef CTL_IMPORT_SPOOL_H
#define CTL_IMPORT_SPOOL_H

#include "base/buf.h"
#include "base/error.h"
#include "proto/record.h"

struct spool;

struct spooled {
    struct launch launch; /* its `shape` is not used */
    uint64_t shape;       /* for spool_read_shape(); never 0 */
    uint32_t process;
    uint32_t order;
};

/* Where the launches of one process are. A zeroed one has none. */
struct spool_cursor {
    uint64_t next_run;
};

/* In $TMPDIR, or /tmp. */
int spool_open(struct spool **spool, struct error *error);
void spool_close(struct spool *spool);

/* Processes are numbered from 0, without gaps. */
int spool_add(struct spool *spool, uint32_t process, const struct launch *launch,
              const struct shape *shape, const struct buf *name, struct error *error);

/* Ends the writing. */
int spool_seal(struct spool *spool, struct error *error);

struct spool_cursor spool_seek(const struct spool *spool, uint32_t process);

/* Gives the next few thousand launches, which last until the next call, and returns how many.
 * Returns 0 after the last. */
int spool_read(struct spool *spool, struct spool_cursor *cursor, const struct spooled **launches,
               struct error *error);

int spool_read_shape(const struct spool *spool, uint64_t key, struct shape *shape, struct buf *name,
                     struct error *error);

#endif
