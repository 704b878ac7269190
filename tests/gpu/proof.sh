#!/usr/bin/env bash
# `./run prove kernels`: the specialised kernels, through the three makers' compilers and on Intel's
# runtime for CPUs. The tools are unpacked into build/tools/gpu, so that no driver is installed.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
export PT_GPU_TOOLS=$tools/gpu

if [[ ! -e $PT_GPU_TOOLS/complete ]]; then
    need_packages python
    update_lists
    mkdir -p "$PT_GPU_TOOLS"
    mapfile -t debian < <(lines_in "$root/scripts/debian.txt" compilers-unpacked)
    mapfile -t python < <(lines_in "$root/scripts/python.txt" compilers)
    (cd "$PT_GPU_TOOLS" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${debian[@]}") >&2
    for package in "$PT_GPU_TOOLS"/*.deb; do dpkg-deb -x "$package" "$PT_GPU_TOOLS" && rm "$package"; done
    python3 -m venv "$PT_GPU_TOOLS/venv"
    "$PT_GPU_TOOLS/venv/bin/pip" install --quiet --no-compile --disable-pip-version-check "${python[@]}" >&2
    touch "$PT_GPU_TOOLS/complete"
fi
need_packages compilers
build_tree "$root/build" gpu_checks >&2
export PATH=$root/build/bin:$root/build/tests/bin:$PATH POCL_CACHE_DIR=$root/build/pocl
export PT_PRETEND_LIBRARY=$root/build/lib/libgpu_pretend.so PYTHONDONTWRITEBYTECODE=1
exec python3 "$root/tests/gpu/proof.py" "$@"
