import fs from 'node:fs';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getFeature } from '../../qubesd/features.ts';
import { getGlobalProperties } from '../../qubesd/properties.ts';
import { findQube, listQubes } from '../../qubesd/qubes.ts';
import { statusOf } from '../commands.ts';
import { misuse, needQube, print, printTable, runTool, type Invocation, type Tool } from './tool.ts';

/** The families of templates in Qubes' repositories. */
const IN_REPOSITORIES = /^(archlinux|centos|debian|fedora|focal|gentoo|jammy|kali|noble|ubuntu|whonix)\b/;
const PACKAGE_PREFIX = /^qubes-template-/;

async function install(admin: AdminClient, names: readonly string[]): Promise<void> {
  if (names.length === 0) misuse('name a template');
  for (const name of names) {
    if (!IN_REPOSITORIES.test(name)) throw new QctlError(`Template '${name}' not found.`);
    if (await findQube(admin, name)) process.stderr.write(`Template '${name}' already installed, skipping...\n`);
    else await admin.call('sandbox.InstallTemplate', 'dom0', name);
  }
}

async function describeInstalled({ admin, has }: Invocation, names: readonly string[]): Promise<void> {
  const installed = [];
  for (const { name, klass } of await listQubes(admin)) {
    if (klass !== 'TemplateVM' || (names.length > 0 && !names.includes(name))) continue;
    // A clone carries the features of its source, and was not installed.
    if ((await getFeature(admin, name, 'template-name')) !== name) continue;
    installed.push({ name, epoch: '0', version: '4.3.0', release: '1', reponame: 'sandbox' });
  }
  if (installed.length === 0) throw new QctlError('No matching templates to list');
  if (has('machine-readable-json')) return print([JSON.stringify({ installed })]);
  const rows = installed.map(({ name, epoch, version, release, reponame }) => [
    name,
    `${epoch}:${version}-${release}`,
    reponame,
  ]);
  if (has('machine-readable')) return print(rows.map((row) => ['installed', ...row].join('|')));
  print(['Installed Templates']);
  printTable(rows);
}

export const qvmTemplate: Tool = {
  usage: 'install TEMPLATE... | (list|info) [--installed] [--machine-readable[-json]] [TEMPLATE...]',
  flags:
    'repoid= enablerepo= disablerepo= pool= yes nogpgcheck refresh installed machine-readable machine-readable-json',
  async run(invocation) {
    const {
      admin,
      value,
      words: [action, ...specs],
    } = invocation;
    const names = specs.map((spec) => spec.replace(PACKAGE_PREFIX, ''));
    const pool = value('pool');
    if (pool && !(await admin.call('admin.pool.List')).split('\n').includes(pool)) misuse(`no such pool: ${pool}`);
    if (action === 'install') return install(admin, names);
    if (action === 'list' || action === 'info') return describeInstalled(invocation, names);
    misuse('the sandbox supports only install, list and info');
  },
};

const DNF_SWITCHES = [
  'quiet',
  'best',
  'allowerasing',
  'refresh',
  'nogpgcheck',
  'assumeyes',
  'available',
  'showduplicates',
  'downloadonly',
  'security',
  'bugfix',
  'enhancement',
  'newpackage',
];
const DNF_OPTIONS = ['enablerepo', 'disablerepo', 'exclude', 'setopt'];

/** qvm-run colours what the update qube says. */
const [RED, PLAIN] = ['\x1b[0;31m', '\x1b[0m'];

export const qubesDom0Update: Tool = {
  usage: '[--action=ACTION] [-y] [--clean] [--enablerepo=REPO] [PACKAGE...]',
  flags: `action= clean assumeyes|y ${DNF_SWITCHES.join(' ')} ${DNF_OPTIONS.map((name) => `${name}=`).join(' ')}`,
  async run({ admin, words, has, value, values }) {
    if (!(await getGlobalProperties(admin)).get('updatevm')?.value) throw new QctlError('UpdateVM not set, exiting');
    const action = value('action') ?? (words.length > 0 ? 'install' : 'upgrade');
    const options = DNF_OPTIONS.flatMap((name) => values(name).map((text) => `--${name}=${text}`));
    if (words.some((word) => PACKAGE_PREFIX.test(word))) {
      if (words.length > 1) misuse('a template must be the only package');
      // As on Qubes, qvm-template gets dnf's flags too, and refuses those that it does not know.
      const switches = DNF_SWITCHES.filter(has).map((name) => `--${name}`);
      return runTool('qvm-template', qvmTemplate, [action, ...switches, ...options, ...words]);
    }
    const file = words.find((word) => /\.(rpm|deb)$/.test(word));
    if (file) throw new QctlError(`the update qube cannot open dom0's file ${file}`);
    if (process.env.QCTL_FOLDER_ROOT)
      throw new QctlError('this sandbox is made of plain folders, whose dom0 has no packages');
    // The sandbox's first process is still on the machine's network, which stands in for the update qube. A package's
    // scripts run there too, and must not change that network's routes or firewall.
    const online = async (...argv: string[]): Promise<number> => {
      process.stderr.write(RED);
      const confined = ['--net=/proc/1/ns/net', 'setpriv', '--bounding-set', '-net_admin'];
      return statusOf('nsenter', [...confined, ...argv], 'inherit').finally(() => process.stderr.write(PLAIN));
    };
    // Debian has a dnf too, but no repositories for it.
    if (fs.existsSync('/usr/bin/dnf') && fs.existsSync('/etc/yum.repos.d')) {
      const switches = [...DNF_SWITCHES.filter(has), ...(has('clean') && action !== 'clean' ? ['refresh'] : [])];
      return online('dnf', action, ...new Set(switches.map((name) => `--${name}`)), ...options, ...words);
    }
    if (options.length > 0 || has('nogpgcheck') || !/^(install|reinstall|upgrade)$/.test(action)) {
      misuse('without dnf, the sandbox supports only a plain install, reinstall or upgrade');
    }
    return (
      (await online('apt-get', '-qq', 'update')) ||
      online('apt-get', action, ...(has('assumeyes') ? ['-y'] : []), ...words)
    );
  },
};

export const qubesVmUpdate: Tool = {
  usage: '[--targets A,B]',
  flags: 'targets= no-progress show-output force-update no-refresh max-concurrency|x=',
  async run({ admin, words, value }) {
    if (words.length > 0) misuse(`unrecognized argument: ${words[0]}`);
    const named = value('targets')?.split(',');
    const qubes = named
      ? await Promise.all(named.map((name) => needQube(admin, name)))
      : (await listQubes(admin)).filter(({ klass }) => klass === 'TemplateVM' || klass === 'StandaloneVM');
    print(qubes.map(({ name }) => `${name}: left as it is; the sandbox installs no updates`));
  },
};
