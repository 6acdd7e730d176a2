import { nearName } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { arg } from '../../engine/context/arg.ts';
import { commaList } from '../../engine/context/comma-list.ts';
import { namedValues, variablesArg } from '../../system/named-values.ts';

/** A name, with the version or the source that was written after it. */
export interface NamedPackage {
  readonly name: string;
  readonly value: string | undefined;
}

function entriesOf(value: Value): NamedPackage[] | undefined {
  const pairs = namedValues(value);
  if (!pairs || pairs.some(([, item]) => item instanceof PyDict || Array.isArray(item))) return undefined;
  return pairs.map(([name, item]) => ({ name, value: item === null || item === '' ? undefined : str(item) }));
}

export const selectionArgs = {
  pkgs: arg.custom(
    'a list of names or of `name: version` pairs',
    'Several packages, handled in one transaction. `name` and `version` are then not used.',
    entriesOf,
  ),
  normalize: arg.flag("Drop the machine's own architecture from names, so that `vim.x86_64` is `vim`.", true),
  split_arch: arg.harmless('Only the name of a real architecture is taken for one.', true),
};

export const versionArgs = {
  version: arg.string("The version: exact, with `*`, or comparisons such as `'>=1.2, <2'`. To install, also `latest`."),
  ignore_epoch: arg.boolean('Compare without the epoch. By default, only for an exact version that has none.'),
};

export const repositoryArgs = {
  fromrepo: arg
    .string('With dnf and pacman, the only repository to use. With apt, the release to prefer.')
    .alias('repo'),
  enablerepo: commaList('dnf: repositories to turn on for this call.'),
  disablerepo: commaList('dnf: repositories to turn off for this call.'),
  disableexcludes: arg.string('dnf: ignore the excludes of `all`, `main` or one repository.'),
  setopt: commaList('dnf: settings for this call, such as `install_weak_deps=False`.'),
  env: variablesArg("Variables for the package manager's environment."),
  branch: arg.unsupported('It is a flag of yum that dnf does not have.', null),
  root: arg.unsupported('Only the packages of the running system are managed.', null),
};

export const refreshArgs = {
  refresh: arg.flag('Refresh the index before using it. A run does so once, and again if a repository changed.', true),
  cache_valid_time: arg.integer('apt: do not refresh an index that is younger than this many seconds.'),
};

const transactionArgs = {
  ...repositoryArgs,
  ...refreshArgs,
  skip_verify: arg.flag('apt, dnf: accept packages without a valid signature.'),
  force_yes: arg.flag('apt: go on even where apt calls it dangerous.'),
  force_conf_new: arg.flag("apt: replace changed configuration files with the package's."),
  diff_attr: arg.unsupported('`changes` holds versions only.', null),
};

export const installArgs = {
  ...selectionArgs,
  ...transactionArgs,
  install_recommends: arg.boolean('apt: whether to install recommended packages. For dnf, see `setopt`.'),
  only_upgrade: arg.flag('apt: upgrade packages that are there, and install no others.'),
  update_holds: arg.flag('dnf: lift the hold of a package to change it, then put it back. apt always does.'),
  sysupgrade: arg.boolean(
    'pacman: upgrade the whole system too. Unless set, the first installation after a refresh does.',
  ),
  skip_suggestions: arg.flag('Has no effect, as in Salt with apt and dnf: no other names are suggested.'),
  debconf: arg.string('apt: a file of debconf answers to load first.'),
  verify_ssl: arg.flag('Check the certificate of an https source.', true),
};

export const sourcesArg = arg.custom(
  'a list of `name: address` pairs',
  'Package files to install: `salt://`, http(s) or a path on the target.',
  (value) => (entriesOf(value)?.every((entry) => entry.value) ? entriesOf(value) : undefined),
);

export const reinstallArg = arg.flag('Install again what is already there.');

export const removeArgs = { ...selectionArgs, ...versionArgs, ...repositoryArgs };

export const upgradeArgs = {
  ...transactionArgs,
  pkgs: arg.strings('Upgrade only these packages.'),
  dist_upgrade: arg.flag('apt: use `dist-upgrade`, which may add and remove packages.'),
  allow_downgrades: arg.flag('apt: let pinning downgrade packages.'),
  downloadonly: arg.flag('Download the packages and install none.').alias('download_only'),
  minimal: arg.flag('dnf: go only as far as the nearest version that fixes something.'),
  obsoletes: arg.flag('dnf: replace packages that others have made obsolete.', true),
  security: arg.flag('dnf: take security updates only.'),
  exclude: commaList('dnf, pacman: packages to leave as they are.'),
};

export const DNF_FLAGS = 'dnf: any other flag of `dnf upgrade`, such as `advisory: ID` or `bugfix: True`.';

/** A typo for one of the arguments is none, nor is a request for a dry run. */
export const isDnfFlag = (key: string): boolean =>
  !/^(test|dry.?run)$/i.test(key) && !nearName(key, Object.keys(upgradeArgs));

/** As in Salt, True gives the flag alone and False nothing. */
export function dnfFlagsOf(keywords: Iterable<readonly [Value, Value]>): string[] {
  return Array.from(keywords).flatMap(([key, value]) =>
    value === false || value === null
      ? []
      : `--${str(key)}${value === true ? '' : `=${[value].flat().map(str).join(',')}`}`,
  );
}
