#include "daemon/store/chunk.h"

#include <stdlib.h>

void chunk_codec_free(struct chunk_codec *codec)
{
    packer_free(&codec->packer);
    buf_free(&codec->columns);
    idmap_free(&codec->shape_numbers);
    free(codec->shapes);
    *codec = (struct chunk_codec){0};
}
