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
<<<<<<< HEAD
build_tree "$root/build" bench_step bench_limits >&2
=======
build_tree "$root/build" bench_step >&2
build_tree "$root/build" bench_drift >&2
>>>>>>> 9e9e144 (cli: score a journal, and check its decisions against a backtest)
exec "$venv/bin/python" "$root/tests/bench/main.py" "$@"
