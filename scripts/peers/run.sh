#!/usr/bin/env bash
# Runs one case on a peer simulator and prints one line of JSON. Installs nothing.
#
#   run.sh ns3-collect|ns2-collect --layout=FILE [--name=value ...]
#
# The ns-3 driver is compiled against the distribution's ns-3, or against the
# PyPI wheel if NS3_WHEEL names its package folder (site-packages/ns3).
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cache=${PEERS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/motewatch-peers}

run_ns3() {
    local flags=(-std=c++17) lib=ns3 module
    if [[ -n ${NS3_WHEEL:-} ]]; then
        lib=$(basename "$NS3_WHEEL"/lib64/libns3*-core.so -core.so)
        lib=${lib#lib}
        flags=(-std=c++20 -I"$NS3_WHEEL/include" -L"$NS3_WHEEL/lib64" "-Wl,-rpath,$NS3_WHEEL/lib64")
    fi
    for module in lr-wpan spectrum core network mobility propagation; do
        flags+=("-l$lib-$module")
    done
    local exe=$cache/collect-$lib
    if [[ ! -x $exe || $here/collect.cc -nt $exe || $here/common.h -nt $exe ]]; then
        mkdir -p "$cache"
        "${CXX:-g++}" -O2 "$here/collect.cc" -o "$exe" "${flags[@]}"
    fi
    exec "$exe" "$@"
}

run_ns2() {
    ns "$here/collect.tcl" "$@" | grep '^{' # ns-2 prints notes of its own
}

case ${1:-} in
ns3-collect) run_ns3 "${@:2}" ;;
ns2-collect) run_ns2 "${@:2}" ;;
*)
    sed -n '2,7s/^# \?//p' "$0" >&2
    exit 2
    ;;
esac
