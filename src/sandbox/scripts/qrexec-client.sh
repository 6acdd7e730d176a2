#!/bin/bash
# Runs a service or a command in a qube of the sandbox, with the arguments and exit codes of Qubes' own client.
sandbox=${0%/*}/..
[[ -d $sandbox/run/qubes ]] || sandbox=/run/qctl-sandbox
qube= seconds=5 local_command= detach= always_zero= kill_after= out=(cat) err=(cat)
filter=(env LC_ALL=C stdbuf -o0 tr -c '\a\b\t\n\r -~' _)

usage() {
  echo 'usage: qrexec-client [-tTeEk] [-w SECONDS] [-l LOCAL_COMMAND] -d QUBE USER:COMMAND' >&2
  exit "$1"
}

fail() {
  echo "qrexec-client: $1" >&2
  exit 125
}

while getopts d:w:l:tTeEk flag; do
  case $flag in
  d) qube=$OPTARG ;;
  w) seconds=$OPTARG ;;
  l) local_command=$OPTARG ;;
  t) out=("${filter[@]}") ;;
  T) err=("${filter[@]}") ;;
  e) detach=1 ;;
  E) always_zero=1 ;;
  k) kill_after=1 ;;
  *) usage 0 ;;
  esac
done
shift $((OPTIND - 1))
[[ $qube && $qube != */* && $# == 1 && $1 == *:* && $seconds =~ ^[0-9]+$ ]] || usage 1

# The daemon keeps this file while the qube runs. It sets boot, alive, paused, default_user and the array agent.
door=$sandbox/run/qubes/$qube/door
SECONDS=0
while :; do
  . "$door" 2>/dev/null || fail "cannot connect to $qube: it is not running"
  [[ $paused ]] || break
  ((seconds == 0 || SECONDS < seconds)) || fail "$qube did not answer within $seconds s"
  sleep 0.1
done
[[ -O $door ]] || agent=(node "$sandbox/program.cjs" call-through-daemon "$qube")
user=${1%%:*} first_boot=$boot
[[ $user != DEFAULT ]] || user=$default_user
call=(setsid "${agent[@]}" "$user" "${1#*:}")

if [[ $detach ]]; then
  "${call[@]}" </dev/null >/dev/null 2>&1 &
  exit 0
fi
if [[ $local_command ]]; then
  coproc bash -c "$local_command"
  exec <&"${COPROC[0]}" >&"${COPROC[1]}"
fi

# The service gets pipes of its own, fed by relays that die with this process. So killing the client closes the
# service's streams and sends it no signal.
relay=(setpriv --pdeathsig KILL)
exec 3< <(exec "${relay[@]}" cat <&0 2>/dev/null)
exec 4> >(exec "${relay[@]}" "${out[@]}" 2>/dev/null 3<&-)
relays=($!)
exec 5> >(exec "${relay[@]}" "${err[@]}" >&2 3<&- 4>&-)
relays+=($!)
exec 2>/dev/null
"${call[@]}" <&3 >&4 2>&5 3<&- 4>&- 5>&-
status=$?
exec 3<&- 4>&- 5>&-
wait "${relays[@]}"

if ((status != 0)) && [[ -O $sandbox/run ]]; then
  boot=
  . "$door"
  [[ $boot == "$first_boot" && -e $alive ]] || status=255
fi
[[ ! $kill_after ]] || "$sandbox/bin/qvm-kill" "$qube"
[[ ! $always_zero ]] || status=0
exit "$status"
