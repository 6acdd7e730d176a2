# Git's settings, with the name and address from the pillar.

/home/user/.gitconfig:
  file.managed:
    - source: salt://dotfiles/files/gitconfig.j2
    - template: jinja
    - user: user
    - group: user
