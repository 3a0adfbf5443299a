# complete.bash PACKAGING LINE: prints what bash would offer at the end of LINE.
# shellcheck source=packaging/bash/irlens
. "$1/bash/irlens"
read -ra COMP_WORDS <<<"$2"
[[ $2 == *' ' ]] && COMP_WORDS+=("")
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_irlens irlens "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
