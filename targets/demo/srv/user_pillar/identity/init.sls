identity:
  name: Ada Example
  email: {{ 'ada@work.example' if grains['id'] == 'work' else 'ada@home.example' }}

mail:
  passphrase: correct-horse-battery
