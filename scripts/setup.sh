# shellcheck shell=bash
# Installing and building, for the scripts that source this file with $root set to the checkout.
: "${root:?}"
venv=${PARETO_VENV:-$root/build/venv}
tools=$root/build/tools
# shellcheck source=/dev/null
release=$(source /etc/os-release 2>/dev/null && echo "${VERSION_ID:-}") || true

# Prints the lines of the given groups of a list, each without its first word, which is the group.
lines_in() {
    local list=$1 group
    for group in "${@:2}"; do sed -n "s/^$group //p" "$list"; done
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Waits while another apt holds a lock. DPkg::Lock::Timeout would cover only dpkg's, and not those
# of the package lists and the downloads.
apt_get() {
    local output told=
    until output=$(as_root env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" 2>&1); do
        if [[ $output != *"Could not get lock"* ]]; then
            echo "$output" >&2
            return 1
        fi
        [[ $told ]] || echo "Waiting for another apt to finish" >&2
        told=yes
        sleep 2
    done
}

update_lists() {
    [[ ${lists_updated:-} ]] || apt_get update
    lists_updated=yes
}

# Installs those Debian packages of the given groups of scripts/debian.txt that are missing.
need_packages() {
    local name lacking missing=()
    if ! command -v dpkg-query >/dev/null; then
        echo "Not Debian: install the equivalents of scripts/debian.txt ($*) yourself." >&2
        return
    fi
    while read -r name lacking; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]]; then
            continue
        elif [[ $release && " $lacking " == *" $release "* ]]; then
            echo "Skipping $name, which Debian $release lacks, and the tests that need it" >&2
        else
            missing+=("$name")
        fi
    done < <(lines_in "$root/scripts/debian.txt" "$@")
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    update_lists
    apt_get install -y --no-install-recommends "${missing[@]}"
}

# unpack PACKAGE PROGRAM_PATH: puts the package, with those of its libraries that are missing, into
# build/tools, and a script that runs the program into build/tools/usr/bin.
unpack() {
    local program=${2##*/} libraries file
    local folder=$tools/$program
    if command -v "$program" >/dev/null; then return; fi
    echo "Unpacking $1 into $folder" >&2
    update_lists
    mapfile -t libraries < <(apt-get install --simulate --no-install-recommends "$1" |
        awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
    mkdir -p "$folder" "$tools/usr/bin"
    (cd "$folder" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$1" "${libraries[@]}") >&2
    for file in "$folder"/*.deb; do
        dpkg-deb --extract "$file" "$folder"
        rm "$file"
    done
    cat >"$tools/usr/bin/$program" <<SCRIPT
#!/bin/sh
folder=\$(dirname "\$0")/../../$program
LD_LIBRARY_PATH=\$folder/usr/lib/$(uname -m)-linux-gnu exec "\$folder/$2" "\$@"
SCRIPT
    chmod +x "$tools/usr/bin/$program"
}

# Puts haproxy and promtool on the PATH. Installing their packages would start servers.
need_tools() {
    PATH=$PATH:$tools/usr/bin
    command -v dpkg-query >/dev/null || return 0
    unpack haproxy usr/sbin/haproxy
    if [[ $release == 12 ]]; then
        unpack prometheus usr/bin/promtool
    else
        unpack promtool usr/bin/promtool
    fi
}

# Installs the given groups of scripts/python.txt into $venv.
need_python() {
    local names
    need_packages python
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    mapfile -t names < <(lines_in "$root/scripts/python.txt" "$@")
    "$venv/bin/pip" install --quiet --no-compile --disable-pip-version-check "${names[@]}" >&2
}

# build_tree FOLDER TARGET [CMAKE OPTIONS]
build_tree() {
    cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${@:3}" >/dev/null
    cmake --build "$1" --target "$2"
}

build_programs() {
    need_packages build
    build_tree "$root/build" programs
}
