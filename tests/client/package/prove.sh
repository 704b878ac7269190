#!/usr/bin/env bash
# `./run prove python`: installs the package from its wheel and from a git URL, each into a new
# environment, and uses it where neither the checkout nor, for the wheel, its libraries can be seen.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=tests/ops/common.sh
source "$root/tests/ops/common.sh"
unset PYTHONPATH
cp "$root/tests/client/package/installed.py" "$work"

# libraries NAME...: the files of the system's libraries of these names.
libraries() {
    local IFS='|'
    PATH=$PATH:/sbin ldconfig -p | grep -oP "=> \K.*/lib($*)\.so.*" | xargs realpath | sort -u
}

# without PATHS COMMAND...: runs it with these files and folders, one on each line, made empty for it.
without() {
    # shellcheck disable=SC2016
    unshare --map-root-user --mount bash -ec '
        while read -r path; do
            if [[ -d $path ]]; then mount -t tmpfs none "$path"; else mount --bind /dev/null "$path"; fi
        done <<<"$1"
        "${@:2}"' without "$@"
}

# enter NAME REQUIREMENT: installs it, puts it alone on the PATH, and changes to an empty folder.
enter() {
    python3 -m venv "$work/$1"
    "$work/$1/bin/pip" install --quiet --no-compile --disable-pip-version-check "$2"
    PATH=$work/$1/bin:/usr/bin:/bin
    cd "$(mktemp -d -p "$work")"
}

from_wheel() (
    enter wheel "$("$root/run" wheel "$work")[files]"
    hidden=$(libraries OpenCL systemd jansson yaml-0 protobuf-c uv microhttpd icuuc archive csv)
    ! without "$hidden" "$root/build/bin/paretod" --version &>/dev/null || fail "nothing is hidden"
    without "$hidden"$'\n'/etc/OpenCL$'\n'"$root" python "$work/installed.py"

    # A driver is enough, without the system's loader.
    export POCL_CACHE_DIR=$root/build/pocl
    without "$(libraries OpenCL)" python -c '
import pareto
cpu, opencl = (pareto.backtest("command", "bars.csv", backend=each) for each in ("cpu", "opencl"))
assert (cpu.decisions.buy - opencl.decisions.buy).abs().max() < 1e-2'
    echo "python, from the wheel: passed"
)

from_git() (
    enter git "pareto[files] @ git+file://localhost$root@$(git -C "$root" rev-parse HEAD)"
    without "$root" python "$work/installed.py"
    echo "python, from a git URL: passed"
)

from_wheel
from_git
