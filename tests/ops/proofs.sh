#!/usr/bin/env bash
# The long proofs of docs/reliability.md. ./run test holds a short form of most.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"
# shellcheck source=tests/ops/common.sh
source "$root/tests/ops/common.sh"
export CK_TIMEOUT_MULTIPLIER=100

usage() {
    cat <<'TEXT'
usage: ./run prove [PROOF...]        All of them, by default, in about an hour.

  fuzz      ten minutes each on frames, model files, settings and bar files
  threads   load, reloads and bad clients under ThreadSanitizer
  soak      ten million checked decisions with 1,000 reloads
  kill      2,000 times kill -9 during a save
  replicas  ten rounds of restarts behind HAProxy
  clone     build and install a clone of this repository, then train and serve
  kernels   the GPU kernels through three makers' compilers and on a second runtime; Debian 12
  python    install the wheel, and from a git URL; then forecast, train, backtest and serve
  service   the package's life under a real systemd, in a container; needs root
TEXT
}

# suite TREE NAME [CMAKE OPTIONS]
suite() {
    build_tree "$root/$1" "ops_$2" "${@:3}" >&2
    "$root/$1/tests/bin/ops_$2"
}

prove_kernels() { "$root/tests/gpu/proof.sh"; }
prove_fuzz() { "$root/tests/fuzz/run.sh" 600; }
prove_threads() { PT_SOAK_DECISIONS=200000 PT_SOAK_RELOADS=200 suite build-tsan soak -DPT_SANITIZE=thread; }
prove_soak() { PT_SOAK_DECISIONS=10000000 PT_SOAK_RELOADS=1000 suite build soak; }
prove_kill() { PT_KILLS=2000 suite build kill; }
prove_replicas() { PT_RESTART_ROUNDS=10 suite build replicas; }

prove_clone() {
    git clone --quiet "file://$root" "$work/clone"
    "$work/clone/run" build >&2
    cmake --install "$work/clone/build" --prefix "$work/prefix" >/dev/null
    rm -rf "$work/clone"
    "$root/tests/ops/installed.sh" "$work/prefix" "$work/prefix/etc/pareto/paretod.yaml"
    echo "clone: passed"
}

prove_python() { "$root/tests/client/package/prove.sh"; }

# The container is a fresh Debian 12, or a copy of the one in $PT_DEBIAN_ROOT. It boots without a
# network, and nothing is installed on this machine itself.
prove_service() {
    local box=$work/debian config=$root/build/CPackConfig.cmake version
    local nspawn=(systemd-nspawn --quiet --directory "$box" --register=no --console=pipe)
    [[ -d /run/systemd/system ]] || nspawn+=(--keep-unit)
    ((EUID == 0)) || fail "the service proof needs root"
    need_packages container
    if [[ -n ${PT_DEBIAN_ROOT:-} ]]; then
        cp -a "$PT_DEBIAN_ROOT" "$box"
    else
        debootstrap --variant=minbase --include=systemd,dbus bookworm "$box" >/dev/null
    fi
    cp -r "$root/tests/ops" "$box/proof"
    for version in old:1 new:2; do
        cpack --config "$config" -B "$work/cpack" -D CPACK_DEBIAN_PACKAGE_RELEASE="${version#*:}" >/dev/null
        mv "$work"/cpack/*.deb "$box/proof/${version%:*}.deb"
    done
    "${nspawn[@]}" --setenv=DEBIAN_FRONTEND=noninteractive apt-get satisfy -qq --no-install-recommends \
        "$(dpkg-deb --field "$box/proof/old.deb" Depends), logrotate, pocl-opencl-icd" </dev/null >/dev/null
    "${nspawn[@]}" --private-network --boot -- systemd.run=/proof/service.sh </dev/null || true
    cat "$box/proof/log"
    grep -q 'service: passed' "$box/proof/log"
}

(($#)) || set -- kill replicas clone python threads soak fuzz kernels service
for proof; do
    [[ $(type -t "prove_$proof") == function ]] && continue
    [[ $proof == -h || $proof == --help ]] && usage && exit
    usage >&2
    exit 2
done
need_packages build test
need_tools
build_programs >&2
for proof; do "prove_$proof"; done
