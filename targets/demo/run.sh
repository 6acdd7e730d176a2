#!/bin/sh
# Makes a sandbox in a temporary folder, provisions it from the tree beside this file, and applies the tree again.
set -eu
demo=$(dirname "$0")
program=$demo/../../dist/qctl.js
[ -f "$program" ] || npm run --silent build
box=$(mktemp -d "${TMPDIR:-/tmp}/qctl-demo-XXXXXX")

say() { printf '\n%s\n' "$*"; }
qctl() {
  say "\$ qctl $*"
  node "$program" "$@"
}

qctl sandbox create "$box" --fleet "$demo/fleet.yaml"
trap '[ $? = 0 ] || node "$program" sandbox destroy "$box"' EXIT
trap 'exit 130' INT TERM HUP
cp -R "$demo/srv/." "$box/srv"
qctl --sandbox "$box" top.enable fleet dotfiles --out=quiet
qctl --sandbox "$box" top.enable fleet identity pillar=True --out=quiet

say 'The first run makes the qubes in dom0, then configures the template and the qubes on it.'
qctl --sandbox "$box" state.apply --all --state-output=terse
say 'The second run finds nothing to change.'
qctl --sandbox "$box" state.apply --all --state-output=terse

cat <<END

The sandbox stays in $box, and its tree is in $box/srv. Try:

  alias qctl='node "$(realpath "$program")"'
  qctl sandbox exec $box work -- cat /etc/motd /home/user/.gitconfig
  qctl --sandbox $box explain top work
  qctl --sandbox $box explain pillar identity:email --targets=work
  qctl --sandbox $box doc dotfiles netrc.login
  qctl --sandbox $box lint
  qctl --sandbox $box test
  qctl --sandbox $box provision fleet dotfiles --plan

Change the pillar, see what that would do, and apply it. On a terminal, a run has a live view with a row for each qube:

  sed -i 's/Ada/Grace/' $box/srv/user_pillar/identity/init.sls
  qctl --sandbox $box --skip-dom0 --targets=work --show-output state.apply test=True
  qctl --sandbox $box provision dotfiles

When you are done:

  qctl sandbox destroy $box
END
