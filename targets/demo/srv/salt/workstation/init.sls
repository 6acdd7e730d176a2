# What every qube on the template starts from.

/etc/motd:
  file.managed:
    - source: salt://workstation/files/motd.j2
    - template: jinja

/etc/skel/Documents:
  file.directory:
    - mode: '0700'
