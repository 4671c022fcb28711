#include "ctl/user_names.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>

#include "base/dict.h"
#include "ctl/output/row.h"

/* Looking a name up can mean asking a directory server, so each uid is looked up once. */
int user_names_add(json_t *rows)
{
    struct dict names = DICT_OF(json_t *); /* borrowed from the first row that has the uid */
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(rows); i++) {
        json_t *row = json_incref(json_array_get(rows, i));
        int64_t uid = row_number(row, "uid");
        json_t **name = dict_add(&names, &uid, sizeof(uid), NULL);
        if (name && *name) {
            row_set(&row, "user", json_incref(*name));
        } else if (name) {
            const struct passwd *user = uid == UNKNOWN ? NULL : getpwuid((uid_t)uid);
            char digits[24];
            (void)snprintf(digits, sizeof(digits), "%lld", (long long)uid);
            row_set_text(&row, "user", user ? user->pw_name : uid == UNKNOWN ? NULL : digits);
            *name = json_object_get(row, "user");
        }
        rc = name && row ? 0 : -ENOMEM;
        json_decref(row);
    }
    dict_free(&names);
    return rc;
}
