import type { Data } from '../../../base/python/data.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';

export const commonArgs = {
  basedir: arg.unsupported('Repositories are kept in /etc/yum.repos.d.', '/etc/yum.repos.d'),
  strict_config: arg.flag('Has no effect: a .repo file may have a key twice.', true),
  ppa: arg.unsupported("Give the PPA's deb line as name, and its key.", null),
  copr: arg.unsupported("Give the project's baseurl and gpgkey.", null),
  keyid_ppa: arg.unsupported('Give key_url or keyid.'),
};

export const repoArgs = {
  enabled: arg.boolean('Whether the repository is used. It is, if neither this nor `disabled` is given.'),
  disabled: arg.boolean('The opposite of `enabled`.'),
  comments: arg.strings('Comments to write with the repository.'),
  refresh: arg.flag('apt: refresh the index after a change.', true).alias('refresh_db'),

  file: arg.string(
    'apt: the file for a new source, in deb822 form if it ends in `.sources`; /etc/apt/sources.list if not given.',
  ),
  clean_file: arg.flag('apt: keep nothing else in `file`.'),
  dist: arg.string('apt: the suite, in place of the one in `name`.'),
  comps: arg.strings('apt: the components, with commas, in place of those in `name`.').alias('components'),
  architectures: arg.strings('apt: the architectures, with commas.'),
  signedby: arg.string('apt: the file of the key that signs it, as `signed-by` in `name`.'),
  key_url: arg.string('apt: where to get its key: `salt://`, http(s) or a path.'),
  key_text: arg.string('apt: its key itself, in ASCII armour.'),
  keyid: arg.strings('apt: the ids of its keys, to get from `keyserver`.'),
  keyserver: arg.string('apt: the server that has `keyid`.'),
  allow_insecure_key: arg.flag('apt: accept a `key_url` over plain http.', true),
  aptkey: arg.flag('apt: without `signed-by`, let the key be trusted for every repository.', true),
  consolidate: arg.unsupported('Lines are not merged; use clean_file.'),
  repo: arg.unsupported('Give it as name.', null),
  suites: arg.unsupported('Write a state for each type, address and suite.', null).alias('types', 'uris'),
  ppa_auth: arg.unsupported("Give the PPA's deb line as name.", null),
  ...commonArgs,

  humanname: arg.string("dnf: the repository's title; its id if not given."),
  baseurl: arg.strings('dnf: its address.'),
  mirrorlist: arg.string('dnf: the address of its list of mirrors, in place of `baseurl`.'),
  metalink: arg.string('dnf: the address of its metalink, in place of `baseurl`.'),
  gpgautoimport: arg.boolean('Has no effect: it is for zypper.'),
};

export type RepoArgs = ArgValues<typeof repoArgs> & { readonly name: string };

export const isEnabled = ({ enabled, disabled }: RepoArgs): boolean => enabled ?? !disabled;

/** What a repository needs, if anything. */
export interface RepoChange {
  readonly changes: Readonly<Record<string, Data | undefined>>;
  readonly apply: () => Promise<void>;
}
