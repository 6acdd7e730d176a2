# What a qube does at boot before it takes calls: first-boot homes and scripts, bind-dirs, and dnf's proxy.

if [ ! -d /home/user ]; then
  cp -aT /etc/skel /home/user
  chown -R user: /home/user
  [ ! -d /usr/local.orig ] || cp -aT /usr/local.orig /usr/local
fi

for script in /rw/config/rc.local /rw/config/qubes-firewall-user-script; do
  [ -e "$script" ] || { mkdir -p /rw/config && echo '#!/bin/sh' >"$script" && chmod 755 "$script"; }
done

read -r persistence </run/qubes/db/qubes-vm-persistence
if [ "$persistence" != full ] && [ -d /rw/config/qubes-bind-dirs.d ]; then
  bash -c '
    shopt -s nullglob
    for list in /rw/config/qubes-bind-dirs.d/*.conf; do . "$list"; done
    for path in "${binds[@]}"; do
      kept=/rw/bind-dirs$path
      [ -e "$kept" ] || { mkdir -p /rw/bind-dirs && cp -a --parents "$path" /rw/bind-dirs; } || continue
      [ -e "$path" ] || { mkdir -p "${path%/*}" && cp -a --attributes-only "$kept" "$path"; }
      mount --bind "$kept" "$path"
    done' >/dev/null
fi

if [ -f /etc/dnf/dnf.conf ]; then
  line='proxy=http://127.0.0.1:8082/'
  if [ ! -e /run/qubes/updates-proxy ]; then
    ! grep -qxF "$line" /etc/dnf/dnf.conf || sed -i "\\|^$line\$|d" /etc/dnf/dnf.conf
  elif ! grep -qxF "$line" /etc/dnf/dnf.conf; then
    sed -i "/^\\[main\\]/a $line" /etc/dnf/dnf.conf
  fi
fi
