#!/usr/bin/env bash
# `cmake --install`, the Debian package and the unit, all in a scratch folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/ops/common.sh
source "$here/common.sh"
build=${PT_BUILD_DIR:?}

cmake --install "$build" --prefix "$work/prefix" >/dev/null
settings=$work/prefix/etc/pareto/paretod.yaml
echo "# The operator's change." >>"$settings"
cmake --install "$build" --prefix "$work/prefix" >/dev/null
says "operator's change" cat "$settings"
"$here/installed.sh" "$work/prefix" "$settings"

cpack --config "$build/CPackConfig.cmake" -B "$work/cpack" >/dev/null
package=$(echo "$work"/cpack/pareto_*.deb)
dpkg-deb --extract "$package" "$work/root"
"$here/installed.sh" "$work/root/usr" "$work/root/etc/pareto/paretod.yaml"
says libuv1 dpkg-deb --field "$package" Depends
# An upgrade keeps exactly those files that are conffiles.
diff <(dpkg-deb --info "$package" conffiles) <(cd "$work/root" && find etc -type f -printf '/%p\n' | sort)

sed -E "s,^(Exec\w+=)paretod,\1$work/root/usr/bin/paretod," \
    "$work/root/usr/lib/systemd/system/paretod.service" >"$work/paretod.service"
complaints=$(systemd-analyze verify --man=no "$work/paretod.service" 2>&1) || fail "$complaints"
[[ $complaints != *paretod* ]] || fail "$complaints"
says exposure systemd-analyze security --offline=true --threshold=25 "$work/paretod.service"
# Without these, the sandbox hides an NVIDIA card, and Intel's driver compiles at every start.
for line in 'ExecStartPre=-+nvidia-modprobe -c 0 -c 255' 'ExecStartPre=-+nvidia-modprobe -u -c 0' \
    CacheDirectory=pareto Environment=cl_cache_dir=%C/pareto; do
    grep -qxF "$line" "$work/paretod.service" || fail "the unit lacks $line"
done
