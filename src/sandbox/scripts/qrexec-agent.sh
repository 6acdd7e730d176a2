#!/bin/sh
# The qube's side of a call: qrexec-agent USER COMMAND. Logs the user in, and runs the service or the command.
user=$1 command=$2
export QREXEC_REMOTE_DOMAIN=dom0

case $command in
'QUBESRPC '*)
  call=${command#QUBESRPC }
  case $call in *' '*) QREXEC_REMOTE_DOMAIN=${call#* } ;; esac
  call=${call%% *}
  service=${call%%+*} argument=
  case $call in *+*) argument=${call#*+} ;; esac
  export QREXEC_SERVICE_FULL_NAME="$call" QREXEC_SERVICE_ARGUMENT="$argument"
  for name in "$service+$argument" "$service"; do
    for folder in "$QCTL_FOLDER_ROOT/usr/local/etc/qubes-rpc" "$QCTL_FOLDER_ROOT/etc/qubes-rpc" ${QCTL_SERVICES:+"$QCTL_SERVICES"}; do
      [ ! -e "$folder/$name" ] || break 2
    done
  done
  [ -e "$folder/$name" ] || exit 127
  [ -f "$folder/$name" ] && [ -x "$folder/$name" ] || exit 125
  set -- "$folder/$name" ${argument:+"$argument"}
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
export HOME="$home" USER="$name" LOGNAME="$name" SHELL="$shell"
exec /usr/lib/qubes/confined --reuid "$uid" --regid "$gid" --init-groups /bin/sh -lc 'exec "$@"' sh "$@"
