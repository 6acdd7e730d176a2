// Firefox's preferences. Each disposable starts with them, and forgets the rest.
import { defineSls } from 'qctl';

const PREFERENCES = {
  'browser.startup.homepage': 'about:blank',
  'dom.security.https_only_mode': true,
};

export default defineSls<{ firefox?: Record<string, string | number | boolean> }>(({ pillar }) => {
  const contents = Object.entries({ ...PREFERENCES, ...pillar.firefox }).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
  );
  return {
    '/home/user/.mozilla/firefox/default/user.js': {
      'file.managed': [{ contents }, { user: 'user' }, { group: 'user' }, { makedirs: true }],
    },
  };
});
