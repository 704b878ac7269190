#!/usr/bin/env bash
# scripts/setup.sh, with an apt that has a state of its own and no sources.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
command -v apt-get >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial empty scripts
export APT_CONFIG=$work/apt.conf
cat >apt.conf <<TEXT
Dir::Etc "$work/empty";
Dir::State::lists "$work/lists";
Dir::Cache "$work";
TEXT
as_root() { "$@"; }

# It waits for as long as the lists are locked, which is until it has said so.
mkfifo locked
(cat locked && apt_get update 2>&1) | python3 -c '
import fcntl, sys
with open("lists/lock", "w") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX)
    open("locked", "w").close()
    print(sys.stdin.readline())' >said
grep -q "Waiting for another apt" said

# Any other failure ends it, with apt's message.
if apt_get frobnicate 2>said; then exit 1; fi
grep -q "Invalid operation frobnicate" said

# A package is skipped only on the releases that are listed as lacking it.
printf 'test pareto-one 13 14\ntest pareto-two\nother pareto-three\n' >scripts/debian.txt
apt_get() { echo "$*"; }
[[ $(root=$work release=12 need_packages test) == *" pareto-one pareto-two" ]]
[[ $(root=$work release=13 need_packages test 2>said) == *"recommends pareto-two" ]]
grep -q "Skipping pareto-one, which Debian 13 lacks" said
