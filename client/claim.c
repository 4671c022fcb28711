#include "client/claim.h"

#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cuda.h"

struct claim_note {
    ElfW(Nhdr) header;
    char name[8];
    int32_t distance;
};

static const atomic_bool never;
static const atomic_bool *_Atomic flag; /* NULL until it is settled; the injection never unloads */
static atomic_ullong loads_searched;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static const atomic_bool *flag_in_notes(uintptr_t at, uintptr_t end, size_t unit)
{
    while (at + sizeof(struct claim_note) <= end) {
        const struct claim_note *note = (const struct claim_note *)at;
        if (note->header.n_type == CLAIM_NOTE_TYPE &&
            note->header.n_namesz == sizeof(CLAIM_NOTE_NAME) &&
            note->header.n_descsz == sizeof(note->distance) &&
            memcmp(note->name, CLAIM_NOTE_NAME, sizeof(CLAIM_NOTE_NAME)) == 0)
            return (const atomic_bool *)((intptr_t)&note->distance + note->distance);
        at += round_up(sizeof(note->header) + note->header.n_namesz, unit) +
              round_up(note->header.n_descsz, unit);
    }
    return NULL;
}

/* Stops at the note, or at once if nothing was loaded since the last search. */
static int search_object(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    if (object->dlpi_adds == loads_searched)
        return 1;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE)
            continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        const atomic_bool *found =
            flag_in_notes(start, start + segment->p_memsz, segment->p_align == 8 ? 8 : 4);
        if (found) {
            flag = found;
            return 1;
        }
    }
    return 0;
}

bool claim_is_held(void)
{
    if (!flag) {
        unsigned long long loads = 0;
        (void)dl_iterate_phdr(search_object, &loads);
        loads_searched = loads;

        /* With the variable set, cuInit() may still be to come. */
        if (!flag && !getenv(CUDA_INJECTION_VARIABLE))
            flag = &never;
    }
    const atomic_bool *settled = flag;
    return settled && *settled;
}
