#!/usr/bin/env bash
# `./run bundle [FOLDER]`: the programs, the kernel tests and the GPU benchmark, with all that they
# need but a driver, Python and PyTorch.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"

if [[ ${1:-} == -* ]]; then
    echo "usage: ./run bundle [NEW_FOLDER]        The default is build/bundle."
    [[ $1 == -h || $1 == --help ]] || exit 2
    exit
fi
out=${1:-$root/build/bundle}
(($#)) || rm -rf "$out"
mkdir "$out"
mkdir -p "$out"/{bin,lib,libc,tests,python}
need_packages build test bundle
need_python bundle
build_tree "$root/build" gpu_checks >&2

cp "$root"/build/bin/{pareto,paretod} "$out/bin"
for program in bench_step $(<"$root/tests/gpu/suites.txt"); do
    cp "$root/build/tests/bin/$program" "$out/bin"
done
ldd "$out"/bin/* | awk '$2 == "=>" { print $3 }' | sort -u | xargs cp --target-directory "$out/lib"
# The C and C++ libraries are only for an older host, because a driver may need newer ones than these.
mv "$out"/lib/lib{c,m,gcc_s,stdc++}.so.* "$out/libc"
cp "/usr/lib/$(uname -m)-linux-gnu"/lib{dl.so.2,pthread.so.0,rt.so.1} "$out/libc"
cp "$(patchelf --print-interpreter "$out/bin/pareto")" "$out/libc/ld.so"
# shellcheck disable=SC2016 # The dynamic linker expands it.
patchelf --set-rpath '$ORIGIN/../lib' "$out"/bin/* "$out"/lib/*

cp -r "$root"/tests/{vectors,bench} "$out/tests"
cp -r "$root/client/python/pareto_client" "$root/tests/support/programs.py" "$out/python"
cp "$root/tests/gpu/suites.txt" "$out/tests"
cp "$root/tests/gpu/check_gpu.py" "$out/check-gpu"
mapfile -t packages < <(lines_in "$root/scripts/python.txt" bundle)
for version in 3.11 3.12 3.13 3.14; do
    "$venv/bin/pip" download --quiet --disable-pip-version-check --only-binary :all: \
        --python-version "$version" --dest "$out/wheels/$version" "${packages[@]}" >&2
done
echo "Copy $out to a machine with a GPU, and run ./check-gpu there."
