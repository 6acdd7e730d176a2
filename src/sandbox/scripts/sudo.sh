#!/bin/sh
# Stands in for sudo on a machine that has none. It grants nothing: only root may use it.
refuse() {
  echo "sudo: $1; install sudo on this machine for the real one" >&2
  exit 1
}

[ "$(id -u)" = 0 ] || refuse "the sandbox's stand-in serves only root"
account=root
while getopts :EHnu: flag; do
  case $flag in
    u) account=$OPTARG ;;
    [EHn]) ;;
    *) refuse "the sandbox's stand-in takes only -E, -H, -n and -u USER" ;;
  esac
done
shift $((OPTIND - 1))
exec /usr/sbin/runuser -u "$account" -- env "$@"
