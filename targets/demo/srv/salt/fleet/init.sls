# Makes the template, and the qubes that the pillar lists.
{%- set fleet = pillar['fleet'] %}

{{ fleet.template }}:
  qvm.clone:
    - source: debian-12

{%- for name, qube in fleet.qubes.items() %}

{{ name }}:
  qvm.vm:
    - present:
      - template: {{ fleet.template }}
      - label: {{ qube.label }}
    - prefs:
      - memory: {{ qube.get('memory', 400) }}
      {%- if qube.get('offline') %}
      - netvm: ''
      {%- endif %}
      {%- if qube.get('disposable_template') %}
      - template_for_dispvms: True
      {%- endif %}
    - tags:
      - add: [managed]
    - require:
      - qvm: {{ fleet.template }}
{%- endfor %}
