# What is there before the tree is applied, beside the default fleet: one qube that no top matches.
qubes:
  untrusted:
    label: red
