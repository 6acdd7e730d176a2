#compdef qctl
# Completion for zsh. qctl itself works out the candidates.
local -a candidates
candidates=(${(f)"$("${words[1]}" complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
(( $#candidates )) || { _files; return }
compadd -Q -S '' -- ${(M)candidates:#*=}
compadd -Q -- ${candidates:#*=}
