#include "daemon/store/receipt.h"

#include <errno.h>

#include "base/hash.h"
#include "proto/wire.h"

void receipt_void(struct receipt *receipt)
{
    receipt->entries.count = 0;
    *receipt = (struct receipt){.producer = receipt->producer, .entries = receipt->entries};
}

void receipt_begin(struct receipt *receipt, int64_t uid, const uint8_t *producer)
{
    receipt_void(receipt);
    receipt->producer = XXH3_64bits_withSeed(producer, WIRE_PRODUCER_SIZE, (uint64_t)uid) | 1;
}

int receipt_take(struct receipt *receipt, int64_t process_id, bool running,
                 const struct entries *entries)
{
    receipt->process_id = process_id;
    receipt->running = running;
    if (!entries->count)
        return 0;
    if (entries_reserve(&receipt->entries, entries->count) < 0)
        return -ENOMEM;
    memcpy(receipt->entries.items, entries->items, entries->count * sizeof(*entries->items));
    receipt->entries.count = entries->count;
    return 0;
}
