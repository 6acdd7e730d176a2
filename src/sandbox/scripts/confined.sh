#!/bin/sh
# Runs a command without the powers that reach past namespaces to the machine. Takes setpriv's options.
dropped=-sys_module,-sys_time,-sys_boot,-sys_rawio
[ ! -e /run/qubes/uplink ] || dropped=$dropped,-net_admin
exec setpriv --bounding-set "$dropped" "$@"
