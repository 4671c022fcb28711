#include "ctl/invocation.h"

int invocation_connect(struct invocation *invocation, enum service_access access)
{
    if (invocation->service)
        return 0;
    return service_open(&invocation->options.service, access, &invocation->service,
                        &invocation->error);
}
