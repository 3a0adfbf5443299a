#!/bin/bash
# Installs the wheel and the .vsix outside the source tree, and has the irlens in each do its work
# with nothing on PATH. `make check-portable` runs it.
set -euo pipefail
wheel=$PWD/$2
vsix=$PWD/$3
# shellcheck source=tests/support/installed.sh
. "$(dirname "$0")/support/installed.sh"

# expect_only_old_glibc FILE VERSION
expect_only_old_glibc() {
    local others newest
    others=$(objdump -p "$1" | awk '$1 == "NEEDED" && $2 !~ /^lib(c|dl|m|pthread|rt|util)\.so\./')
    [[ -z $others ]] || die "$1 needs more than glibc: $others"
    newest=$(objdump -p "$1" | grep -oP '\bGLIBC_\K\S+' | sort -V | tail -n 1)
    printf '%s\n' "$newest" "$2" | sort -CV || die "$1 needs glibc $newest, and claims $2"
}

# exported FILE: lines of ADDRESS NAME
exported() {
    nm --dynamic --defined-only --without-symbol-versions "$1" | cut -d ' ' -f 1,3
}

# expect_all_aliases FILE
# Where the program has a copy of one of glibc's variables, each of its names must lead to the copy.
expect_all_aliases() {
    local exports originals library address name original alias
    exports=$(exported "$1")
    [[ -n $exports ]] || die "$1 exports nothing, not even stdout"
    for library in libc.so.6 libm.so.6; do
        originals=$(exported "$(gcc -print-file-name=$library)")
        while read -r address name; do
            original=$(awk -v name="$name" '$2 == name { print $1; exit }' <<<"$originals")
            while read -r _ alias; do
                grep -qxF "$address $alias" <<<"$exports" ||
                    die "$1 has its own $name, but not as $alias: see packaging/portable/glibc_aliases.c"
            done < <(grep "^$original " <<<"$originals")
        done <<<"$exports"
    done
}

# try_alone IRLENS
try_alone() {
    local alone=(env -i PATH="$work/nothing" HOME="$work/nothing" "$1")
    expect_all_aliases "$1"
    expect_output INHERITED=yes env -i INHERITED=yes "$1" show -- "$(command -v printenv)"
    expect_output 'canonicalize' env -i PYTHONPATH="$cache/torch-mlir" "$1" trace -- \
        /usr/bin/python3 "$work/compile.py"
    expect_output 'stmt.value = Add: A[i * 4 + 1] + 1.5' \
        "${alone[@]}" show --at "$place" -e stmt.value -- "$program"
    expect_output '-    %1 = arith.addi %arg0, %arg0 : i32' "${alone[@]}" trace --diff -- \
        "$(command -v mlir-opt-19)" --cse "$work/twice.mlir" -o /dev/null
}

# try_licences FOLDER
try_licences() {
    local file
    grep -oE '[A-Za-z0-9-]+\.txt' "$1/README.txt" | while read -r file; do
        [[ -s $1/$file ]] || die "$1 lacks $file"
    done
    expect_output elfutils/libdw/libdw.h tar -tf "$1/elfutils.tar.gz"
    gcc -o relinked "$1/irlens.o" -ldw -lelf -lm -ldl -pthread
    expect_output libdw.so objdump -p relinked
    expect_output 'value = 8' ./relinked show --at leaf -- "$build_dir/tests/programs/flow"
}

# try_notices FILE
# Under each heading stand a copyright and a licence's terms, which all disclaim warranty.
try_notices() {
    local part
    for part in @viz-js/viz Graphviz Expat d3-zoom; do
        grep -qE "^(====|----) $part" "$1" || die "$1 has no notice for $part"
    done
    expect_output 'Eclipse Public License - v' cat "$1"
    csplit --quiet --elide-empty-files --prefix=notice- "$1" '/^\(====\|----\) /' '{*}'
    for part in notice-*; do
        if ! grep -q Copyright "$part" || ! grep -q '"AS IS"' "$part"; then
            die "$1 lacks the copyright or the terms of $(head -n 1 "$part")"
        fi
    done
}

# try_compressed IRLENS
# libdw reads each of these formats with a library that is linked in.
try_compressed() {
    local form
    objcopy --compress-debug-sections=zlib "$build_dir/tests/programs/flow" zlib
    expect_output 'value = 8' "$1" show --at leaf -- ./zlib
    for form in xz bzip2; do
        objcopy --only-keep-debug zlib "$form.debug"
        "$form" --stdout "$form.debug" >packed
        mv packed "$form.debug"
        objcopy --strip-all --add-gnu-debuglink="$form.debug" zlib "$form"
        expect_output 'value = 8' "$1" show --at leaf -- "./$form"
    done
}

cat >twice.mlir <<'MLIR'
func.func @twice(%x: i32) -> (i32, i32) {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  return %a, %b : i32, i32
}
MLIR

cat >compile.py <<'PYTHON'
from torch_mlir import ir, passmanager
with ir.Context():
    module = ir.Module.parse("func.func @nothing() { return }")
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
PYTHON

step "The wheel"
pip_install "$work/from-wheel" "$wheel"
tag=$(grep '^Tag:' from-wheel/lib/*/site-packages/irlens-*/WHEEL)
[[ $tag =~ manylinux_([0-9]+)_([0-9]+)_x86_64$ ]] || die "the wheel is not portable: $tag"
glibc=${BASH_REMATCH[1]}.${BASH_REMATCH[2]}
expect_only_old_glibc from-wheel/bin/irlens "$glibc"
try_alone "$work/from-wheel/bin/irlens"
try_compressed "$work/from-wheel/bin/irlens"
try_installed "$work/from-wheel"
expect_output 'License-Expression: MIT AND LGPL' cat from-wheel/lib/*/site-packages/irlens-*/METADATA
try_licences from-wheel/share/doc/irlens/licences

step "The .vsix"
unzip -q "$vsix" -d from-vsix
expect_output 'TargetPlatform="linux-x64"' cat from-vsix/extension.vsixmanifest
expect_only_old_glibc from-vsix/extension/bin/irlens "$glibc"
try_alone "$work/from-vsix/extension/bin/irlens"
try_notices from-vsix/extension/NOTICES.txt
diff -r from-wheel/share/doc/irlens/licences from-vsix/extension/licences >&2
