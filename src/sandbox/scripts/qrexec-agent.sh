#!/bin/sh
# The qube's side of a call: qrexec-agent USER COMMAND. Logs the user in, and runs the service or the command.
user=$1 command=$2

case $command in
'QUBESRPC '*)
  call=${command#QUBESRPC }
  call=${call%% *}
  service=${call%%+*} argument=
  case $call in *+*) argument=${call#*+} ;; esac
  for folder in "$QCTL_FOLDER_ROOT/usr/local/etc/qubes-rpc" "${QCTL_SERVICES:-/etc/qubes-rpc}"; do
    [ ! -x "$folder/$service" ] || break
  done
  [ -x "$folder/$service" ] || exit 127
  set -- "$folder/$service" ${argument:+"$argument"}
  case $service in qubes.VMRoot*) user=root ;; esac
  ;;
*) set -- /bin/sh -c "$command" ;;
esac

# A plain folder has no accounts, and the machine's profile is not the qube's.
if [ -n "$QCTL_FOLDER_ROOT" ]; then
  cd "$QCTL_FOLDER_ROOT" || exit 125
  for profile in etc/profile.d/*.sh; do
    [ ! -r "$profile" ] || . "./$profile"
  done
  exec "$@"
fi

while IFS=: read -r name _ uid gid _ home shell; do
  [ "$name" != "$user" ] || break
done </etc/passwd
[ "$name" = "$user" ] || exit 125
cd "$home" 2>/dev/null || cd /
export HOME="$home" USER="$name" LOGNAME="$name" SHELL="$shell" QREXEC_REMOTE_DOMAIN=dom0
exec /usr/lib/qubes/confined --reuid "$uid" --regid "$gid" --init-groups /bin/sh -lc 'exec "$@"' sh "$@"
