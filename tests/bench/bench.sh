#!/usr/bin/env bash
# `./run bench`: installs the peers, then measures. See docs/performance.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"

export PATH=$root/build/bin:$root/build/tests/bin:$PATH
export PYTHONPATH=$root/build/python:$root/client/python:$root/tests/support
export PARETO_DATA=${PARETO_DATA:-$root/../shared}
export TORCHINDUCTOR_CACHE_DIR=$root/build/inductor

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    need_packages python
    exec python3 "$root/tests/bench/main.py" --help
fi
need_packages bench
need_python test peers bench
build_tree "$root/build" bench_programs >&2
exec "$venv/bin/python" "$root/tests/bench/main.py" "$@"
