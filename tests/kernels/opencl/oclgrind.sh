#!/usr/bin/env bash
# Runs a suite on Oclgrind's simulated device, and fails on any report: Oclgrind itself would not.
set -euo pipefail
if ! command -v oclgrind >/dev/null; then
    echo "skipped: oclgrind is not installed; Debian 13 has no such package" >&2
    exit 77
fi
# With work-groups of 32, LLVM computes a job's number modulo 4 once, in an integer of 2 bits, and
# Oclgrind 21.10 keeps all 8 bits of such an integer. An odd size gives LLVM no such shortcut.
export PT_TEST_GROUP_SIZE=31
exec 3>&1
status=0
reports=$(oclgrind --data-races --uniform-writes --check-api --max-errors 5 "$@" 2>&1 >&3) ||
    status=$?
if [[ -n $reports ]]; then
    echo "$reports" >&2
    exit 1
fi
exit "$status"
