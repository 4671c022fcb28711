#include "daemon/query/turns.h"

#include <stddef.h>

static const int workers[LANES] = {[LANE_BRIEF] = BRIEF_WORKERS, [LANE_LONG] = LONG_WORKERS};

bool turns_add(struct turns *turns, struct turn *turn, int64_t user_max)
{
    struct turn **end = &turns->first[turn->lane];
    int64_t own = 0;
    for (; *end; end = &(*end)->next)
        own += (*end)->uid == turn->uid;
    if (own >= user_max)
        return false;
    turn->running = false;
    turn->next = NULL;
    *end = turn;
    return true;
}

/* Puts all of a user's turns behind everyone else's, in their order. */
static void send_back(struct turn **list, int64_t uid)
{
    struct turn *own = NULL;
    struct turn **own_end = &own;
    while (*list) {
        struct turn *turn = *list;
        if (turn->uid != uid) {
            list = &turn->next;
            continue;
        }
        *list = turn->next;
        *own_end = turn;
        own_end = &turn->next;
    }
    *own_end = NULL;
    *list = own;
}

/* The first that waits, of the users who have the fewest running. */
static struct turn *choose(struct turn *first, int workers_max)
{
    int64_t running[LONG_WORKERS + BRIEF_WORKERS];
    int count = 0;
    bool excluded = false;
    for (const struct turn *turn = first; turn; turn = turn->next) {
        if (turn->running)
            running[count++] = turn->uid;
        excluded |= turn->running && turn->exclusive;
    }

    struct turn *chosen = NULL;
    int fewest = LONG_WORKERS_A_USER;
    for (struct turn *turn = first; turn && count < workers_max; turn = turn->next) {
        int own = 0;
        for (int i = 0; i < count; i++)
            own += running[i] == turn->uid;
        if (!turn->running && own < fewest && !(excluded && turn->exclusive)) {
            chosen = turn;
            fewest = own;
        }
    }
    return chosen;
}

struct turn *turns_start(struct turns *turns)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        struct turn *turn = choose(turns->first[lane], workers[lane]);
        if (turn) {
            turn->running = true;
            return turn;
        }
    }
    return NULL;
}

void turns_remove(struct turns *turns, struct turn *turn)
{
    struct turn **at = &turns->first[turn->lane];
    while (*at != turn)
        at = &(*at)->next;
    *at = turn->next;
    if (turn->running)
        send_back(&turns->first[turn->lane], turn->uid);
}
