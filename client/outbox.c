#include "client/outbox.h"

#include <sys/auxv.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/hash.h"
#include "client/client.h"
#include "client/lock.h"

/* Early in boot or in a sandbox there may be no getrandom(). The id need only be unique. */
static void make_id(uint8_t id[WIRE_PRODUCER_SIZE])
{
    if (getrandom(id, WIRE_PRODUCER_SIZE, GRND_NONBLOCK) == WIRE_PRODUCER_SIZE)
        return;
    int64_t facts[] = {clock_wall_ns(), clock_steady_ns(), getpid(), (intptr_t)id,
                       (int64_t)getauxval(AT_RANDOM)};
    XXH128_hash_t hash = XXH3_128bits(facts, sizeof(facts));
    memcpy(id, &hash, WIRE_PRODUCER_SIZE);
}

void outbox_start(struct kstat_client *client)
{
    struct outbox *outbox = &client->outbox;
    library_lock(); /* also so that no fork finds the outbox without its memory */
    *outbox = (struct outbox){.memory = outbox->memory};
    ledger_rewind(&client->ledger);
    library_unlock();

    pool_rewind(&client->pool);
    if (client->setup.imported)
        memcpy(outbox->next.producer, client->setup.import_id, WIRE_PRODUCER_SIZE);
    else
        make_id(outbox->next.producer);
}

static uint32_t unsent(struct block *block)
{
    return atomic_load_explicit(&block->count, memory_order_acquire) - block->sent;
}

/* Passes over the launches that an earlier run of the import stored. */
static void skip_stored(struct kstat_client *client)
{
    struct outbox *outbox = &client->outbox;
    uint64_t skipped = 0;
    for (struct block *block = NULL;
         outbox->next.first < outbox->stored_before && (block = pool_next(&client->pool, block));) {
        int64_t count = min_i64(unsent(block), outbox->stored_before - outbox->next.first);
        block->sent += (uint32_t)count;
        outbox->next.first += count;
        skipped += (uint64_t)count;
    }
    pool_commit(&client->pool, skipped);
    client->stored += skipped;
    client->already_stored += skipped;
}

static void put_holes(struct kstat_client *client)
{
    library_lock();
    struct hole drops = lanes_report_drops(&client->lanes);
    int64_t now_ns = clock_steady_ns();
    ledger_add_drops(&client->ledger, &drops, now_ns);
    ledger_add_drops(&client->ledger, &(struct hole){.cause = HOLE_SOURCE_DROP}, now_ns);
    ledger_follow_clock(&client->ledger);
    ledger_put(&client->ledger, &client->outbox.batch);
    library_unlock();
}

/* These two return whether everything fitted. */
static bool put_definitions(struct kstat_client *client)
{
    struct outbox *outbox = &client->outbox;
    struct catalog_entry *entry;
    while ((entry = catalog_next(&client->handles.catalog, outbox->defined))) {
        struct wire_record record = handles_define(entry);
        if (!wire_put(&outbox->batch, &record))
            return false;
        outbox->defined = entry;
    }
    return true;
}

static bool put_launches(struct kstat_client *client)
{
    struct outbox *outbox = &client->outbox;
    for (struct block *block = NULL; (block = pool_next(&client->pool, block));) {
        /* In this order: the launches that are counted here use no later definition. */
        uint32_t count = unsent(block);
        if (!put_definitions(client))
            return false;
        size_t put = wire_put_launches(&outbox->batch, block->launches + block->sent, count);
        block->sent += (uint32_t)put;
        outbox->launches += put;
        if (put < count)
            return false;
    }
    return true;
}

void outbox_fill(struct kstat_client *client, enum wire_goodbye goodbye)
{
    struct outbox *outbox = &client->outbox;
    skip_stored(client);
    wire_begin(&outbox->batch, outbox->memory, WIRE_MESSAGE_MAX, &outbox->next);
    outbox->launches = 0;
    outbox->drained = false;

    if (!outbox->introduced) {
        struct wire_record process = setup_define_process(&client->setup);
        (void)wire_put(&outbox->batch, &process);
        if (client->setup.imported)
            return; /* so that the position in the reply is all from earlier runs */
    }
    put_holes(client);

    bool skipping = outbox->next.first < outbox->stored_before;
    struct wire_record last = {.type = WIRE_GOODBYE, .goodbye = goodbye};
    outbox->drained = put_definitions(client) && (skipping || put_launches(client)) &&
                      (!goodbye || wire_put(&outbox->batch, &last));
}

void outbox_commit(struct kstat_client *client, int64_t position)
{
    struct outbox *outbox = &client->outbox;
    pool_commit(&client->pool, outbox->launches);
    client->stored += outbox->launches;
    outbox->next.first += (int64_t)outbox->launches;
    if (client->setup.imported)
        outbox->stored_before = position;
    outbox->introduced = true;
    outbox->batch.len = 0;

    library_lock();
    ledger_commit(&client->ledger);
    library_unlock();
}
