/* The numbers of the holes that kstatd adds to a process. A producer's own are never negative.
 * No two kinds share a number, or one would be taken for the other. */
#ifndef DAEMON_STORE_HOLE_NUMBERS_H
#define DAEMON_STORE_HOLE_NUMBERS_H

#include "proto/record.h"

enum {
    ROLLED_BACK_HOLE_NUMBER = -1,
    EXPIRED_HOLE_NUMBER = -2,
    FIRST_MERGED_HOLE_NUMBER = -3,   /* less the cause; HOLE_CAUSES for all that are not known */
    FIRST_PURGED_HOLE_NUMBER = -100, /* and down from there */
};

_Static_assert(FIRST_MERGED_HOLE_NUMBER - HOLE_CAUSES > FIRST_PURGED_HOLE_NUMBER,
               "every cause has a number for its merged hole");

#endif
