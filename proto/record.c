#include "proto/record.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"

static const char made_up_prefix[] = "made-up-";
static const char hex_digits[] = "0123456789abcdef";

static bool dimensions_are_valid(const uint32_t size[3])
{
    return (size[0] && size[1] && size[2]) || !(size[0] || size[1] || size[2]);
}

bool shape_is_valid(const struct shape *shape)
{
    if (!dimensions_are_valid(shape->grid) || !dimensions_are_valid(shape->block) ||
        !dimensions_are_valid(shape->cluster))
        return false;
    if (shape->shared_bytes < UNKNOWN || shape->static_shared_bytes < UNKNOWN ||
        shape->dynamic_shared_bytes < UNKNOWN || shape->registers < UNKNOWN ||
        shape->local_bytes < UNKNOWN)
        return false;
    if (shape->static_shared_bytes >= 0 && shape->dynamic_shared_bytes >= 0 &&
        shape->shared_bytes != (int64_t)shape->static_shared_bytes + shape->dynamic_shared_bytes)
        return false;
    return shape->occupancy == UNKNOWN || (shape->occupancy >= 0 && shape->occupancy <= 1);
}

bool gpu_limits_are_valid(const struct gpu_limits *limits)
{
    int32_t values[sizeof(*limits) / sizeof(int32_t)];
    memcpy(values, limits, sizeof(values));
    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        if (values[i] <= 0 && values[i] != UNKNOWN)
            return false;
    return true;
}

bool hole_is_valid(const struct hole *hole)
{
    return hole->first_ns >= 0 && hole->last_ns >= hole->first_ns && hole->dropped >= 0;
}

const char *hole_cause_name(uint32_t cause)
{
    static const char *const names[HOLE_CAUSES] = {
        [HOLE_OTHER] = "other",
        [HOLE_BUFFER_FULL] = "buffer_full",
        [HOLE_SOURCE_DROP] = "source_drop",
        [HOLE_PAUSE] = "pause",
        [HOLE_DUTY_CYCLE] = "duty_cycle",
        [HOLE_NO_GOODBYE] = "no_goodbye",
        [HOLE_ROLLED_BACK] = "rolled_back",
        [HOLE_GRAPH_LEVEL] = "graph_level",
        [HOLE_NOT_CAPTURING] = "not_capturing",
        [HOLE_EXPIRED] = "expired",
        [HOLE_PURGED] = "purged",
    };
    return names[cause < HOLE_CAUSES ? cause : HOLE_OTHER];
}

static bool dash_goes_before(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

void gpu_id_format(const struct gpu_id *id, char text[UUID_TEXT_SIZE])
{
    char *at = stpcpy(text, id->made_up ? made_up_prefix : "GPU-");
    for (size_t i = 0; i < UUID_SIZE; i++) {
        if (dash_goes_before(i))
            *at++ = '-';
        *at++ = hex_digits[id->uuid[i] >> 4];
        *at++ = hex_digits[id->uuid[i] & 15];
    }
    *at = '\0';
}

static int hex_value(char c)
{
    const char *digit = c ? strchr(hex_digits, c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c) : NULL;
    return digit ? (int)(digit - hex_digits) : -1;
}

int gpu_id_parse(const char *text, struct gpu_id *id)
{
    id->made_up = strncmp(text, made_up_prefix, strlen(made_up_prefix)) == 0;
    if (id->made_up)
        text += strlen(made_up_prefix);
    else if (strncmp(text, "GPU-", 4) == 0 || strncmp(text, "MIG-", 4) == 0)
        text += 4;

    for (size_t i = 0; i < UUID_SIZE; i++, text += 2) {
        if (dash_goes_before(i) && *text++ != '-')
            return -EINVAL;
        int high = hex_value(text[0]);
        int low = high < 0 ? -1 : hex_value(text[1]);
        if (low < 0)
            return -EINVAL;
        id->uuid[i] = (uint8_t)(high * 16 + low);
    }
    return *text ? -EINVAL : 0;
}
