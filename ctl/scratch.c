#include "ctl/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

int scratch_open(void)
{
    struct buf path = {0};
    buf_printf(&path, "%s/kstatctl.XXXXXX", folder());
    int fd = buf_status(&path);
    if (fd == 0) {
        fd = mkostemp(path.data, O_CLOEXEC);
        if (fd < 0)
            fd = -errno;
        else
            unlink(path.data);
    }
    buf_free(&path);
    return fd;
}

int scratch_write(int fd, uint64_t offset, const void *data, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t size = pwrite(fd, (const char *)data + done, len - done, (off_t)(offset + done));
        if (size < 0 && errno != EINTR)
            return -errno;
        done += size < 0 ? 0 : (size_t)size;
    }
    return 0;
}

int scratch_fail(int code, struct error *error)
{
    if (code == -ENOMEM)
        return error_set(error, code, "out of memory");
    return error_set(error, -EIO,
                     "cannot use a temporary file in %s: %s (TMPDIR chooses the folder)", folder(),
                     strerror(-code));
}
