# complete.zsh PACKAGING LINE: prints what zsh offers at the end of LINE. It completes only on a
# terminal, so this types the line into one, with a compadd that also notes its matches.
zmodload zsh/zpty
cat >~/.zshrc <<END
fpath=(${(q)1}/zsh \$fpath)
autoload compinit && compinit -u -D
compadd() {
    local -a matches
    ((\$argv[(I)-[OAD]])) || { builtin compadd -O matches "\$@"; print -l -- \$matches >>~/offers }
    builtin compadd "\$@"
}
finish() { zle complete-word; exit }
zle -N finish && bindkey '^T' finish
PROMPT=ready
END
zpty shell TERM=dumb zsh -d -i
zpty -r shell seen '*ready*'
zpty -w -n shell "$2"$'\C-T'
zpty -r shell >/dev/null
cat ~/offers
