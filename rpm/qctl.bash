# shellcheck shell=bash
# Completion for bash. qctl itself works out the candidates.
_qctl() {
  local line=${COMP_LINE:0:COMP_POINT} words current
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  current=${words[-1]}
  mapfile -t COMPREPLY < <("${words[0]}" complete -- "${words[@]:1}" 2>/dev/null)
  # bash takes '=' and ':' for the start of a new word.
  COMPREPLY=("${COMPREPLY[@]#"${current%"${current##*[=:]}"}"}")
  if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _qctl qctl
