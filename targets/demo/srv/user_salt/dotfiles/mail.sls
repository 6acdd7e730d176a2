# The login for outgoing mail, and the signature under each message.
{%- set identity = pillar['identity'] %}

mail-login:
  netrc.login:
    - name: {{ pillar['mail']['server'] }}
    - login: {{ identity.email }}
    - password: {{ pillar['mail']['passphrase'] | yaml_dquote }}

/home/user/.signature:
  file.managed:
    - contents:
      - {{ identity.name }}
      - {{ identity.email }}
    - user: user
    - group: user
