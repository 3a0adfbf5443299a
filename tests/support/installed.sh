# shellcheck shell=bash
# What the tests of installation share. They start in the build tree, and $1 is a TVM program.
# What they print goes to a log, whose end is shown if they fail.

program=$1
# shellcheck disable=SC2034 # for the scripts that source this
build_dir=$PWD
# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
source_dir=$PWD
place=tvm_locals.cc:$(grep -n '// STOP locals$' tests/programs/tvm_locals.cc | cut -d: -f1)
unset MAKEFLAGS MAKELEVEL

work=$(mktemp -d)
log=$work/log
finish() {
    (($? == 0)) || tail -n 40 "$log" >&2
    chmod -R u+w "$work"
    rm -rf "$work"
}
trap finish EXIT
exec >"$log"
cd "$work" || exit

# expect_output PATTERN COMMAND...
expect_output() {
    local output
    output=$("${@:2}" 2>&1) && grep -qF -- "$1" <<<"$output" && return
    die "no \`$1\` from ${*:2}: $output"
}

# try_manual FOLDER
# Each link leads to a file, and the examples hold nothing that a build has left.
try_manual() {
    local page link stray
    while IFS=: read -r page link; do
        [[ -e $1/$(dirname "$page")/$link ]] || die "the installed $page links to $link, which is absent"
    done < <(cd "$1" && grep -roP --include='*.md' '\]\(\K[\w./-]+(?=[#)])' .)
    # pip itself compiles the Python that it installs.
    stray=$(cd "$1" && find docs examples -type f ! -name '*.pyc' |
        git -C "$source_dir" check-ignore --stdin) || true
    [[ -z $stray ]] || die "installed, though git ignores it: $stray"
}

# try_installed PREFIX
try_installed() {
    local file sum='Add: A[i * 4 + 1] + 1.5'
    expect_output "stmt.value = $sum" "$1/bin/irlens" show --at "$place" -e stmt.value -- "$program"
    expect_output "value = $sum" gdb -nx -batch -x "$1/share/irlens/editors/gdb/irlens.py" \
        -ex "break $place" -ex run -ex 'print stmt' "$program"
    expect_output "debugger for compilers" man -M "$1/share/man" irlens
    while read -r file; do
        case $file in
        editors/*) cmp "$source_dir/$file" "$1/share/irlens/$file" ;;
        protocol/*) cmp "$source_dir/$file" "$1/share/irlens/schemas/${file##*/}" ;;
        *) cmp "$source_dir/$file" "$1/share/doc/irlens/$file" ;;
        esac
    done < <(git -C "$source_dir" ls-files README.md docs examples 'protocol/*.schema.json' \
        editors/{clion,gdb,neovim,vimspector} | grep -vxFf <(git -C "$source_dir" diff --name-only HEAD))
    try_manual "$1/share/doc/irlens"
    ls "$1"/share/{bash-completion/completions/irlens,fish/*/irlens.fish,zsh/*/_irlens}
}

# pip_install PREFIX WHAT...
# Into a new virtual environment. The build backend is the one that scripts/setup has pinned.
pip_install() {
    python3 -m venv --without-pip "$1"
    PYTHONPATH=$cache/hatchling python3 -m pip --python "$1/bin/python" install --no-index \
        --no-build-isolation --no-cache-dir --disable-pip-version-check "${@:2}" 2>&1
}
