#include "daemon/store/chunk_column.h"

#include <string.h>

static uint64_t bits_of_any(const uint64_t *values, size_t count)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        bits |= values[i] | values[i + 1] | values[i + 2] | values[i + 3];
    for (; i < count; i++)
        bits |= values[i];
    return bits;
}

static uint8_t *put_varints(uint8_t *heads, uint8_t *tail, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        uint64_t has_second = value >> 7 != 0;
        uint64_t has_third = value >> 14 != 0;
        heads[i] = (uint8_t)(value | has_second << 7);
        if (value >> 21) {
            tail = varint_write(tail, value >> 7);
        } else {
            tail[0] = (uint8_t)(value >> 7 | has_third << 7);
            tail[1] = (uint8_t)(value >> 14);
            tail += has_second + has_third;
        }
    }
    return tail;
}

void column_put(struct column_writer *column, const uint64_t *values, size_t count)
{
    uint8_t *heads = column->heads + column->head_len;
    uint64_t bits = bits_of_any(values, count);
    column->any |= bits != 0;
    column->head_len += count;

    if (bits == 0) {
        memset(heads, 0, count);
    } else if (bits < 0x80) {
        for (size_t i = 0; i < count; i++)
            heads[i] = (uint8_t)values[i];
    } else {
        uint8_t *end = put_varints(heads, column->tails + column->tail_len, values, count);
        column->tail_len = (size_t)(end - column->tails);
    }
}

void column_get(struct column_reader *column, uint64_t *values, size_t count)
{
    const uint8_t *heads = column->left_out ? NULL : bytes_take(&column->heads, count);
    if (!heads) {
        column->tails.failed |= column->heads.failed;
        memset(values, 0, count * sizeof(*values));
        return;
    }

    struct bytes tails = column->tails;
    for (size_t i = 0; i < count; i++) {
        uint64_t has_second = heads[i] >> 7;
        uint64_t value = heads[i] & 0x7fU;
        if (tails.left >= 2 && !(heads[i] & tails.at[0] & tails.at[1] & 0x80)) {
            uint64_t has_third = has_second & tails.at[0] >> 7;
            value |= ((tails.at[0] & 0x7fU) & -has_second) << 7 | (tails.at[1] & -has_third) << 14;
            tails.at += has_second + has_third;
            tails.left -= has_second + has_third;
        } else if (has_second) {
            value |= bytes_varint(&tails) << 7;
        }
        values[i] = value;
    }
    column->tails = tails;
}
