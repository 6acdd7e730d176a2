# The signature under each message.

identity-is-known:
  test.check_pillar:
    - string: ['identity:name', 'identity:email']

/home/user/.signature:
  file.managed:
    - contents:
      - {{ salt['pillar.get']('identity:name') }}
      - {{ salt['pillar.get']('identity:email') }}
    - user: user
    - group: user
    - require:
      - test: identity-is-known
