# shellcheck shell=bash
# Sourced by the other scripts. Moves to the top of the source tree.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck disable=SC2034 # for the scripts that source this
cache=${XDG_CACHE_HOME:-$HOME/.cache}/irlens

step() {
    printf '== %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# configure_tree [OPTION]...
configure_tree() {
    step "Configuring"
    ./autogen.sh
    ./configure --quiet "$@"
}

build() {
    make --no-print-directory -j"$(nproc)" "$@"
}

# users_of_framework NAME: the frameworks that include one of its headers
users_of_framework() {
    { grep -rlF --include='*.[ch]' "#include \"../$1/" src/frameworks || true; } | cut -d/ -f3 | sort -u
}
