import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import type { PackageManager } from '../../../system/packages/manager.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { outputLines, runChecked } from '../../../system/tool.ts';

const REQUESTED = {
  deb: ['apt-mark', 'showmanual'],
  rpm: ['dnf', '--quiet', '--disablerepo=*', 'repoquery', '--userinstalled', '--queryformat', '%{name}\n'],
  pacman: ['pacman', '--query', '--quiet', '--explicit', '--native'],
};

const SOURCE_FOLDERS = ['/etc/apt/sources.list.d', '/etc/yum.repos.d'];
/** apt trusts these keys for every repository, so none needs to name them. */
const TRUSTED_KEYS = '/etc/apt/trusted.gpg.d';
const KEY_FOLDERS = ['/etc/apt/keyrings', '/usr/share/keyrings', '/etc/pki/rpm-gpg'];
/** The system's installer writes these, and no package owns them. */
const STOCK_SOURCES = /\/(sources\.list|(debian|ubuntu)\.sources)$/;
const OTHER_HOST = /^[^#\n]*\/\/(?!([\w.-]+\.)?(debian\.org|ubuntu\.com|qubes-os\.org)\b)/m;

/** Every system has them, or their names hold a version that the next system will not have. */
async function basePackages(host: Host, { format }: PackageManager): Promise<(name: string) => boolean> {
  if (format !== 'deb') return () => false;
  const rows = outputLines(await runChecked(host, ['dpkg-query', '--show', '--showformat=${Package} ${Priority}\n']));
  const base = new Set(rows.flatMap((row) => /^(\S+) (?:required|important)$/.exec(row)?.[1] ?? []));
  return (name) => base.has(name) || /^linux-(image|headers)-\d/.test(name);
}

async function filesIn(host: Host, folders: readonly string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const folder of folders) {
    if (await host.stat(folder)) paths.push(...(await host.list(folder)).map(({ name }) => `${folder}/${name}`));
  }
  return paths.sort();
}

async function addedFiles(host: Host, manager: PackageManager): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  const isFile = async (path: string): Promise<boolean> => (await host.stat(path, { follow: true }))?.kind === 'file';
  const isAdded = async (path: string): Promise<boolean> =>
    (await isFile(path)) && (await manager.owners(path)).length === 0;
  for (const path of ['/etc/apt/sources.list', ...(await filesIn(host, SOURCE_FOLDERS))]) {
    if (!/\.(list|sources|repo)$/.test(path) || !(await isAdded(path))) continue;
    const bytes = await host.read(path);
    if (!STOCK_SOURCES.test(path) || OTHER_HOST.test(bytes.toString())) files.set(path, bytes);
  }
  const sources = [...files.values()].join('\n');
  for (const path of await filesIn(host, [TRUSTED_KEYS, ...KEY_FOLDERS])) {
    // A repository's own package may own its key, which is needed before that package can be had.
    const isNeeded = path.startsWith(TRUSTED_KEYS)
      ? /\.(gpg|asc)$/.test(path) && (await isAdded(path))
      : sources.includes(path) && !/\/(debian|ubuntu)-archive-/.test(path) && (await isFile(path));
    if (isNeeded) files.set(path, await host.read(path));
  }
  return files;
}

export const list_added = defineFunction({
  effect: 'reads',
  pillar: 'unused',
  summary:
    'The `packages` that were installed on request, and the `files` of the added repositories and their keys, in base64.',
  args: {},
  async run(_args, context) {
    const { host } = context;
    const { manager } = await packagesOf(context);
    const isBase = await basePackages(host, manager);
    const requested = new Set(outputLines(await runChecked(host, REQUESTED[manager.format])));
    return {
      packages: [...requested].filter((name) => !isBase(name)).sort(),
      files: [...(await addedFiles(host, manager))].map(([path, bytes]) => ({
        path,
        base64: bytes.toString('base64'),
      })),
    };
  },
});
