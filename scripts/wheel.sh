#!/usr/bin/env bash
# `./run wheel [FOLDER]`: a wheel with copies of the libraries that it links, and prints its path.
# The copy of OpenCL is only the loader, which finds whatever driver the machine has.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
folder=${1:-$root/dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

need_packages build
need_python wheel
"$venv/bin/pip" wheel --disable-pip-version-check --no-deps --wheel-dir "$work" \
    --config-settings build-dir="$root/build-wheel" "$root" >&2
PATH=$venv/bin:$PATH auditwheel repair --wheel-dir "$work/whole" "$work"/*.whl >&2
mkdir -p "$folder"
for wheel in "$work"/whole/*.whl; do
    mv "$wheel" "$folder"
    echo "$folder/${wheel##*/}"
done
