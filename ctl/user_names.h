/* The names of the users in a table. */
#ifndef CTL_USER_NAMES_H
#define CTL_USER_NAMES_H

#include <jansson.h>

/* Gives each row the "user" of its "uid": a name, or else the number. Returns 0 or -ENOMEM. */
int user_names_add(json_t *rows);

#endif
