#!/usr/bin/env bash
# Makes stand-ins for the official Debian, Rust and Prometheus images, where no registry can be
# reached: motewatch-stand-in:base, :rust and :prometheus. They hold this machine's Debian packages,
# its Rust toolchain and the crates that it has fetched.
set -euo pipefail
cd "$(dirname "$0")/.."

extras=$(mktemp --directory)
trap 'rm -rf "$extras"' EXIT

# The paths of these installed packages and of all that they depend on, with /usr merged.
paths_of() {
    apt-cache depends --recurse --installed --important "$@" | grep '^[a-z]' | sort -u |
        { xargs dpkg --listfiles 2>/dev/null || true; } |
        sed -E -n 's,^/(bin|sbin|lib|lib64)/,/usr/\1/,; s,^/(usr|etc)/,\1/,p' |
        grep -E -v '^usr/share/(doc|info|locale|man)/' | sort -u
}

# image TAG "PACKAGES" [options of docker import]: those packages, and what $extras/TAG holds.
image() {
    local tag=$1 root=$extras/$1 packages
    read -r -a packages <<<"$2"
    shift 2
    dpkg --status "${packages[@]}" >/dev/null
    install -d "$root"/{etc,usr/local/bin}
    install -d -m 1777 "$root/tmp"
    ln -s usr/{bin,sbin,lib,lib64} "$root"
    cp /usr/share/base-passwd/passwd.master "$root/etc/passwd"
    cp /usr/share/base-passwd/group.master "$root/etc/group"
    paths_of "${packages[@]}" |
        tar --create --directory / --no-recursion --ignore-failed-read --warning=no-failed-read \
            --files-from - --recursion --directory "$root" . |
        docker import --change 'ENV PATH=/usr/local/bin:/usr/bin:/usr/sbin' "$@" - "motewatch-stand-in:$tag"
}

image base "bash coreutils dash libgcc-s1"

cargo fetch --locked --target "$(rustc --print host-tuple)"
toolchain=$(rustc --print sysroot)
install -d "$extras"/rust/usr/local/{bin,cargo/registry}
cp "$toolchain"/bin/{cargo,rustc} "$extras/rust/usr/local/bin"
cp -a "$toolchain/lib" "$extras/rust/usr/local"
cp -a "${CARGO_HOME:-$HOME/.cargo}"/registry/{cache,index} "$extras/rust/usr/local/cargo/registry"
ln -s /usr/bin/gcc "$extras/rust/usr/local/bin/cc"
# Without optimisation the build takes a fraction of the time, and gives the same results.
image rust "coreutils dash gcc libc6-dev" \
    --change 'ENV CARGO_HOME=/usr/local/cargo CARGO_NET_OFFLINE=true CARGO_PROFILE_RELEASE_OPT_LEVEL=0' \
    --change 'ENV CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16'

# The official image has BusyBox too, and this command.
install -d "$extras/prometheus/usr/local/bin"
install -d -o nobody "$extras/prometheus/prometheus"
ln -s /bin/busybox "$extras/prometheus/usr/local/bin/wget"
image prometheus "busybox prometheus" --change 'ENTRYPOINT ["/bin/prometheus"]' \
    --change 'CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]'
