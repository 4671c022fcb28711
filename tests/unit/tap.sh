#!/usr/bin/env bash
# Runs a cmocka program and mends how it reports a skip. Version 1.1.5 calls it "not ok", and no
# version gives a reason, so a test prints its own first: "# skipped: REASON".
set -o pipefail

"$@" | awk '
    /^# skipped: / { reason = substr($0, 12); next }
    /^(not )?ok [0-9]+ # SKIP / {
        sub(/^not /, "")
        $0 = "ok " $2 " - " $5 " # SKIP " reason
        reason = ""
    }
    { print }'
