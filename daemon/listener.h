/* A TCP socket that listens where a setting says. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include <stdint.h>

#include "base/error.h"

/* `text` is HOST:PORT, HOST or :PORT for every address. A name stands for its first IPv4 address,
 * if it has one. Returns a descriptor that does not block, or a failure that names the `setting`.
 */
int listener_open(const char *setting, const char *text, uint16_t default_port,
                  struct error *error);

#endif
