#include "client/claim.h"

#include <stdatomic.h>

#define QUOTE(x) #x
#define QUOTED(x) QUOTE(x)

__attribute__((used, visibility("hidden"))) atomic_bool claim_flag;

/* In assembly, since C has no constant for the distance between two sections. */
/* clang-format off */
__asm__(".pushsection .note.kstat, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " QUOTED(CLAIM_NOTE_TYPE) "\n"
        "1: .asciz \"" CLAIM_NOTE_NAME "\"\n"
        "2: .balign 4\n"
        ".long claim_flag - .\n"
        ".popsection");
/* clang-format on */

void claim_set(bool held)
{
    claim_flag = held;
}
