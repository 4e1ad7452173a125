#!/usr/bin/env bash
# Packages every crate, installs Motewatch from the packages and from a git URL, and runs each
# installation from an empty folder. To be quick it reuses the dependencies of a debug build and
# leaves our own crates unoptimised, as is target/debug/motewatch afterwards, until the next build.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
away=$(mktemp --directory)
trap 'rm -rf "$away"' EXIT

# Installing is the verification.
rm -f "$CARGO_TARGET_DIR"/package/motewatch-*.crate
cargo package --workspace --locked --allow-dirty --no-verify --quiet
for package in "$CARGO_TARGET_DIR"/package/motewatch-*.crate; do
    folder=$(basename "$package" .crate)
    name=${folder%-*}
    mkdir "$away/$name"
    tar --extract --file "$package" --directory "$away/$name" --strip-components 1
    for licence in LICENSE-*; do cmp "$licence" "$away/$name/$licence"; done
    test -s "$away/$name/README.md"
    echo "profile.dev.package.$name.opt-level = 0" >>"$away/unoptimised.toml"
    # The other packages stand in for their releases on crates.io.
    [ "$name" = motewatch ] || echo "patch.crates-io.$name.path = '$away/$name'" >>"$away/parts.toml"
done

install_from() {
    local source=$1
    shift
    cargo install --locked --debug --quiet --config "$away/unoptimised.toml" --root "$away/$source" "$@"
    mkdir "$away/$source/empty"
    (cd "$away/$source/empty" && ../bin/motewatch run --set duration=12m --set field.nodes=60)
}

# Points the packaged lock file at the stand-ins, and keeps every other version.
cargo update --workspace --quiet --config "$away/parts.toml" --manifest-path "$away/motewatch/Cargo.toml"
install_from packages --config "$away/parts.toml" --path "$away/motewatch"

# A repository of the tracked files as they are now, which is what was packaged.
repository=$CARGO_TARGET_DIR/install-check
rm -rf "$repository"
git init --quiet "$repository"
git ls-files -z | xargs -0 cp --parents --no-dereference --target-directory "$repository"
git -C "$repository" add --all --force
git -C "$repository" -c user.name=check -c user.email=check@localhost commit --quiet --message Snapshot
install_from git --git "file://$repository" motewatch

cmp "$away"/{packages,git}/empty/results/demo-1/summary.json
echo "Both installations work, and give the same results."
