#!/bin/bash
# Installs irlens from the tarball, from the .deb, and with pip from a folder and from git. Deletes
# each source tree, and has what is left debug a real TVM program. `make check-install` runs it.
set -euo pipefail
# shellcheck source=tests/support/installed.sh
. "$(dirname "$0")/support/installed.sh"

# Each build here has the same flags and is made in a folder two levels down, as distcheck's is.
# So the sources are compiled once, and ccache serves all the other builds.
export CCACHE_DIR=$work/ccache CCACHE_NOCOMPRESS=1 CC="ccache gcc" CFLAGS=-O0
export DEB_CFLAGS_SET=$CFLAGS DEB_CPPFLAGS_SET='' DEB_BUILD_OPTIONS="noopt nocheck"
options=(--quiet --disable-dependency-tracking --disable-e2e-tests)

step "The tarball"
make -C "$build_dir" dist
name=$(make -s -C "$build_dir" --eval "name: ; @echo \$(distdir)" name)
tar -xf "$build_dir/$name.tar.gz"
diff <(git -C "$source_dir" ls-files | sort) \
    <(find "$name" -type f -printf '%P\n' | sort |
        grep -vxE 'MANIFEST|Makefile.in|aclocal.m4|configure|build-aux/.*') >&2 ||
    die "the tarball's files (>) are not those that git tracks (<)"
mkdir -p "$name/build/here"
(cd "$name/build/here" && ../../configure "${options[@]}" --prefix="$work/from tarball" &&
    build install)

step "make distcheck"
(cd "$name/build/here" && build distcheck DISTCHECK_CONFIGURE_FLAGS="${options[*]}" 2>&1)

step "The .deb"
(cd "$name/build/here" && make deb 2>&1 && mv irlens_*.deb "$work")

step "pip, from a folder that has been configured"
(cd "$name" && rm -rf build && ./configure "${options[@]}")
pip_install "$work/from-folder" "./$name"
rm -rf "$name"
try_installed "$work/from-folder"
expect_output 'License-Expression: MIT' cat from-folder/lib/*/site-packages/irlens-*/METADATA
try_installed "$work/from tarball"
dpkg-deb --extract irlens_*.deb from-deb
try_installed "$work/from-deb/usr"
for needed in gdb libcjson1 libdw1 libelf1 libstdc++6 libuv1 libzydis4.0; do
    expect_output "$needed" dpkg-deb --field irlens_*.deb Depends
done

step "pip, from git"
pip_install "$work/from-git" "git+file://$source_dir"
try_installed "$work/from-git"
