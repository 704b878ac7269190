#!/usr/bin/env bash
# usage: installed.sh PREFIX SETTINGS_FILE
# What is installed under PREFIX is complete, trains and serves, and builds the C example.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/ops/common.sh
source "$here/common.sh"
prefix=$1
PATH=$prefix/bin:/usr/bin:/bin
cd "$work"

for file in bin/{pareto,paretod,pareto-credentials} include/pareto.h share/man/man1/pareto{,d}.1 \
    lib/systemd/system/paretod.service lib/sysusers.d/pareto.conf \
    share/pareto/{alerts.yml,haproxy.cfg,pareto.proto,presets/default.yaml,mql5/ParetoExpert.mq5}; do
    [[ -s $prefix/$file || -s $prefix/$file.gz ]] || fail "$file is not installed"
done

mkdir models
"$here/train_tiny.sh" models/tiny.safetensors
pareto synth --count 300 >bars.csv 2>/dev/null
start_daemon --config "$2" --models models
says '"action"' pareto decide --server "$address" --model tiny --bars bars.csv --json

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name pareto.pc)")
export PKG_CONFIG_PATH
needs=$(readelf -d "$(pkg-config --variable=libdir pareto)/libpareto.so" | grep -oP 'NEEDED.*\[\K[^.]*' | sort | xargs)
[[ $needs == "libc libcrypto libprotobuf-c libssl" ]] || fail "libpareto needs $needs"
read -ra flags < <(pkg-config --cflags --libs pareto)
cc -Wall -Werror "$prefix/share/pareto/examples/follow.c" -o follow "${flags[@]}"
LD_LIBRARY_PATH=$(pkg-config --variable=libdir pareto) says 'buy expects' ./follow "$address" tiny EURUSD <bars.csv
stop_daemon
