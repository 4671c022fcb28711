#include "ctl/nodes/options.h"

#include <stdlib.h>

#include "base/address.h"
#include "base/array.h"
#include "ctl/nodes/hostlist.h"
#include <errno.h>

int nodes_option_add(const struct option_value *value, struct error *error)
{
    struct dict *nodes = value->field;
    if (nodes->count == 0)
        *nodes = DICT_OF(struct address);
    return hostlist_expand(value->text, nodes, error);
}

int nodes_options_finish(struct service_address *address, struct error *error)
{
    const struct {
        const char **path;
        const char *option;
        const char *variable;
    } files[] = {
        {&address->tls.cert, "--tls-cert", "KSTAT_TLS_CERT"},
        {&address->tls.key, "--tls-key", "KSTAT_TLS_KEY"},
        {&address->tls.ca, "--tls-ca", "KSTAT_TLS_CA"},
    };
    bool remote = address->nodes.count > 0;
    if (remote && (address->db || address->socket_dir))
        return error_set(error, -EINVAL, "give either --nodes or %s",
                         address->db ? "--db" : "--socket-dir");

    for (size_t i = 0; i < ARRAY_LEN(files); i++) {
        const char **path = files[i].path;
        if (*path && !remote)
            return error_set(error, -EINVAL, "%s is for asking other machines: give --nodes too",
                             files[i].option);
        if (!*path)
            *path = getenv(files[i].variable);
        if (remote && (!*path || !**path))
            return error_set(error, -EINVAL,
                             "--nodes needs %s or $%s, since nodes answer only over TLS",
                             files[i].option, files[i].variable);
    }
    return 0;
}
