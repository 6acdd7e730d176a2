{#- dom0 learns of every qube. A qube learns only its own roles. #}
{%- load_yaml as qubes %}
work:
  label: blue
  memory: 800
  roles: [developer, mail]
personal:
  label: yellow
  roles: [mail]
vault:
  label: black
  offline: True
  roles: []
web-dvm:
  label: red
  disposable_template: True
  roles: [browser]
{%- endload %}

{%- if grains['id'] == 'dom0' %}
fleet:
  template: tpl-workstation
  qubes: {{ qubes | yaml }}
{%- elif grains['id'] in qubes %}
roles: {{ qubes[grains['id']].roles | yaml }}
{%- endif %}
