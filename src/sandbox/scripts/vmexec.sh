#!/bin/bash
# qubes.VMExec: the argument is the command's words, joined by +, with -- for a dash and -HH for any other byte.
IFS=+ read -ra encoded <<<"$1+"
for word in "${encoded[@]}"; do
  word=${word//--/\\x2D}
  printf -v word %b "${word//-/\\x}"
  words+=("$word")
done
type -P -- "${words[0]}" >/dev/null || { echo "qubes.VMExec: no such command: ${words[0]}" >&2 && exit 1; }
exec -- "${words[@]}"
