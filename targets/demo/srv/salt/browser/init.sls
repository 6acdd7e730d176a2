# Each disposable starts with these preferences, and forgets the rest.

/home/user/.mozilla/firefox/default/user.js:
  file.managed:
    - contents: |
        user_pref("browser.startup.homepage", "about:blank");
        user_pref("dom.security.https_only_mode", true);
    - user: user
    - group: user
    - makedirs: True
