# The fleet formula makes the qubes that this one configures.
requires: fleet

expect:
  work:
    - file: /home/user/.gitconfig
      contains: ada@work.example
    - file: /home/user/.netrc
      contains: machine smtp.example
      mode: '0600'
      owner: user
  personal:
    - file: /home/user/.gitconfig
      absent: true

variants:
  own-server:
    pillar:
      mail:
        server: mail.home.example
    expect:
      personal:
        - file: /home/user/.netrc
          contains: machine mail.home.example login ada@home.example
