#!/bin/bash
# Installs irlens from the tarball, from the .deb and from a clone, deletes each source tree, and
# has what is left debug a real TVM program. `make check-install` runs it, in a git checkout.
set -euo pipefail
program=$1
build_dir=$PWD
# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../scripts/common.sh"
source_dir=$PWD
place=tvm_locals.cc:$(grep -n '// STOP locals$' tests/programs/tvm_locals.cc | cut -d: -f1)

work=$(mktemp -d)
log=$work/log
finish() {
    (($? == 0)) || tail -n 40 "$log" >&2
    chmod -R u+w "$work"
    rm -rf "$work"
}
trap finish EXIT
exec >"$log"

# Each build here is made in a folder two levels down, as distcheck's is, so ccache serves all but
# the first.
unset MAKEFLAGS MAKELEVEL
export CCACHE_DIR=$work/ccache
cheaply=(--quiet --disable-dependency-tracking --disable-e2e-tests "CC=ccache gcc" CFLAGS=-O0)

# build_and_install SOURCES PREFIX
build_and_install() {
    mkdir -p "$1/build/here"
    (cd "$1/build/here" && ../../configure "${cheaply[@]}" --prefix="$2" && build install)
}

# expect_output PATTERN COMMAND...
expect_output() {
    local output
    output=$("${@:2}" 2>&1) && grep -qF -- "$1" <<<"$output" && return
    die "no \`$1\` from ${*:2}: $output"
}

# try_installed PREFIX
try_installed() {
    local file sum='Add: A[i * 4 + 1] + 1.5'
    expect_output "stmt.value = $sum" "$1/bin/irlens" show --at "$place" -e stmt.value -- "$program"
    expect_output "value = $sum" gdb -nx -batch -x "$1/share/irlens/editors/gdb/irlens.py" \
        -ex "break $place" -ex run -ex 'print stmt' "$program"
    expect_output "debug server" man -M "$1/share/man" irlens
    while read -r file; do
        case $file in
        editors/*) cmp "$source_dir/$file" "$1/share/irlens/$file" ;;
        protocol/*) cmp "$source_dir/$file" "$1/share/irlens/schemas/${file##*/}" ;;
        *) cmp "$source_dir/$file" "$1/share/doc/irlens/$file" ;;
        esac
    done < <(git -C "$source_dir" ls-files README.md docs examples 'protocol/*.schema.json' \
        editors/{clion,gdb,vimspector} | grep -vxFf <(git -C "$source_dir" diff --name-only HEAD))
    ls "$1"/share/{bash-completion/completions/irlens,fish/*/irlens.fish,zsh/*/_irlens}
}

step "The tarball"
make -C "$build_dir" dist
name=$(make -s -C "$build_dir" --eval "name: ; @echo \$(distdir)" name)
cd "$work"
tar -xf "$build_dir/$name.tar.gz"
diff <(git -C "$source_dir" ls-files | sort) \
    <(find "$name" -type f -printf '%P\n' | sort |
        grep -vxE 'MANIFEST|Makefile.in|aclocal.m4|configure|build-aux/.*') >&2 ||
    die "the tarball's files (>) are not those that git tracks (<)"
build_and_install "$name" "$work/from tarball"

step "make distcheck"
(cd "$name/build/here" && build distcheck DISTCHECK_CONFIGURE_FLAGS="${cheaply[*]@Q}" 2>&1)

step "The .deb"
(cd "$name/build/here" &&
    DEB_BUILD_OPTIONS="noopt nocheck" DEB_CFLAGS_SET=-O0 make deb 2>&1 && mv irlens_*.deb "$work")
rm -rf "$name"
try_installed "$work/from tarball"
dpkg-deb --extract irlens_*.deb from-deb
try_installed "$work/from-deb/usr"
for needed in gdb libcjson1 libdw1 libelf1 libstdc++6 libuv1 libzydis4.0; do
    expect_output "$needed" dpkg-deb --field irlens_*.deb Depends
done

step "A clone"
git clone --quiet "file://$source_dir" clone
clone/autogen.sh 2>&1
build_and_install clone "$work/from-clone"
rm -rf clone
try_installed "$work/from-clone"
