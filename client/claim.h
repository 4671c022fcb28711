/* Whether the injection is capturing this process, in which case the launch wrappers only forward.
 *
 * The two live in different shared objects, libkstat may be static or loaded RTLD_LOCAL, and the
 * injection exports one function. So no symbol joins them: the injection carries an ELF note that
 * leads to its flag. */
#ifndef CLIENT_CLAIM_H
#define CLIENT_CLAIM_H

#include <stdbool.h>

/* The note's content is the distance from itself to an atomic_bool, in 32 signed bits. */
#define CLAIM_NOTE_NAME "kstat"
#define CLAIM_NOTE_TYPE 1

/* Only in the injection: client/inject/claim.c. */
void claim_set(bool held);

/* Any thread. After the first call it reads two words, unless another tool is injected. */
bool claim_is_held(void);

#endif
