#!/bin/sh
# The first process of dom0 or of a qube, in new namespaces: boot NAME FSTAB ROOT NETWORK.
# Prints its process ids, the machine's first, once calls can enter.
set -e
name=$1 fstab=$2 root=$3 network=$4

while read -r key value; do
  [ "$key" != NSpid: ] || pids=$value
done </proc/self/status

echo "$name" >/proc/sys/kernel/hostname
if [ "$network" = own ]; then
  ip link set lo up 2>/dev/null ||
    python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'
fi
mount --all --fstab "$fstab"
cd "$root"
pivot_root . .
umount --no-mtab --lazy .
cd /
set +e

if [ "$name" = dom0 ]; then
  ln -s qctl-sandbox/run/qubesd.sock /run/qubesd.sock
  echo "$pids"
  exec sleep infinity >/dev/null 2>&1
fi

. /usr/lib/qubes/init/prepare
echo "$pids"
exec >/dev/null 2>&1
(
  for script in /rw/config/rc.local.d/*.rc /rw/config/rc.local; do
    [ ! -x "$script" ] || /usr/lib/qubes/confined "$script"
  done
  : >/run/booted
) &
# Waiting is what reaps orphans.
while :; do
  sleep 86400 &
  wait
done
