expect:
  work:
    - property: label
      is: blue
    - tag: managed
    - file: /etc/motd
      contains: tpl-workstation
  vault:
    - property: netvm
      is: none
  web-dvm:
    - file: /home/user/.mozilla/firefox/default/user.js
      contains: user_pref("dom.security.https_only_mode", true);
