#!/usr/bin/env bash
# Checks the files named, or every file that git knows. Needs a configured build/.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
cd "$root"
mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@")
status=0

# check PATTERN COMMAND...: runs the command on the files whose path matches.
check() {
    printf '%s\n' "${files[@]}" | { grep -P "$1" || true; } | xargs -r -d '\n' "${@:2}" || status=1
}

"$venv/bin/python" scripts/check_includes.py || status=1
check '\.(c|h|cl|cpp)$' clang-format --dry-run --Werror
check '\.sh$|^run$|^\.ci/run$' shellcheck --external-sources
check '\.py$' "$venv/bin/ruff" check --quiet --force-exclude
check '\.py$' "$venv/bin/ruff" format --quiet --check --force-exclude
check '^(?!.*(/test_|conftest|_pb2)).*\.py$' "$venv/bin/mypy" --strict --ignore-missing-imports
check '\.(c|cpp)$' -n 1 -P "$(nproc)" clang-tidy -p build --quiet 2> >(grep -v ' generated\.$' >&2)
((status)) || echo "lint: clean"
exit "$status"
