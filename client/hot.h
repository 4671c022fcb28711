/* Marks a function on the path of every launch, where a call would cost as much as its work. */
#ifndef CLIENT_HOT_H
#define CLIENT_HOT_H

#define HOT static inline __attribute__((always_inline))

#endif
