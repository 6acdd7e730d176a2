#!/bin/sh
# Runs a command for someone outside the sandbox: enter FOLDER COMMAND...
# An overlay remembers what it has seen of the machine. A remount makes it look again.
if [ -f /run/qctl-sandbox/run/overlays ]; then
  while IFS= read -r overlay; do
    LIBMOUNT_FORCE_MOUNT2=always mount --no-mtab -o remount none "$overlay"
  done </run/qctl-sandbox/run/overlays
fi
cd "$1" 2>/dev/null || cd /
shift
exec /usr/lib/qubes/confined --pdeathsig KILL -- "$@"
