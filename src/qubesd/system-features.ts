const SYSTEM_FEATURES = new RegExp(
  `^(${[
    'os(-(distribution|distribution-like|version|eol))?|qubes-agent-version',
    '(supported-(service|feature|rpc)|boot-mode)\\..*',
    'template-(name|epoch|version|release|reponame|buildtime|installtime|license|url|summary|description)',
    'updates-available|last-update|last-updates-check',
  ].join('|')})$`,
);

/** Whether a feature describes what is in a qube's root volume. The qube itself reports most of these. */
export const isSystemFeature = (name: string): boolean => SYSTEM_FEATURES.test(name);
