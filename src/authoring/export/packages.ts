import { toPlain } from '../../base/python/data.ts';
import type { Value } from '../../base/python/value.ts';
import { schema } from '../../base/untrusted.ts';
import type { ExportedTree } from './tree.ts';
import { state, type Entry } from './yaml.ts';

export const MAX_PACKAGES = 20_000;
export const MAX_REPOSITORY_FILES = 200;
export const MAX_REPOSITORY_FILE_BYTES = 3 * 2 ** 20;

const REPORT = schema.object({
  packages: schema.list(schema.string(4096), MAX_PACKAGES),
  files: schema.list(
    schema.object({
      path: schema.string(4096),
      base64: schema.string((MAX_REPOSITORY_FILE_BYTES / 3) * 4, /^[A-Za-z\d+/]*=*$/),
    }),
    MAX_REPOSITORY_FILES,
  ),
});

/** To dnf a name that ends in `.rpm` is a file. */
const PACKAGE_NAME = /^[a-z\d][\w.+-]{0,127}(:[a-z\d-]{1,20})?(?<!\.rpm|\.deb)$/i;
/** No such name is an SLS, a top or a module, so dom0 never reads the copy as one. */
const REPOSITORY_FILE = new RegExp(
  `^(${[
    '/etc/apt/sources\\.list',
    '/etc/(apt/sources\\.list\\.d|yum\\.repos\\.d)/\\w[\\w.:+@-]{0,127}\\.(list|sources|repo)',
    '/(etc/apt/(keyrings|trusted\\.gpg\\.d)|usr/share/keyrings|etc/pki/rpm-gpg)/\\w[\\w.+@-]{0,127}\\.(gpg|asc|pgp|key|pub|pem)',
    '/etc/pki/rpm-gpg/\\w[\\w-]{0,127}',
  ].join('|')})$`,
);

/** Writes what a template answered to `pkg.list_added`, all of which is hostile. Its files go back to it alone, unrendered. */
export function addPackages(tree: ExportedTree, template: string, untrustedAnswer: Value): void {
  const untrusted = REPORT(toPlain(untrustedAnswer), 'its list of packages');
  const pkgs = [...new Set(untrusted.packages.filter((name) => PACKAGE_NAME.test(name)))];
  const files = new Map(
    untrusted.files
      .filter(({ path }) => REPOSITORY_FILE.test(path))
      .map(({ path, base64 }) => [path, Buffer.from(base64, 'base64')]),
  );
  const refused = untrusted.packages.length - pkgs.length + untrusted.files.length - files.size;
  if (refused > 0) tree.warnings.push(`${template} gave names that no package or repository has; ${refused} left out`);

  const stem = tree.stemOf(template);
  const states = [...files].map(([path, bytes]): Entry => {
    const copy = `packages/${stem}${path}`;
    const isSecret = /\.(list|sources|repo)$/.test(path) && tree.looksSecret('', bytes.toString());
    if (!isSecret) tree.addFile(copy, bytes);
    const content: Entry = isSecret
      ? ['contents_pillar', `secrets:${tree.addSecret(template, path, bytes.toString())}`]
      : ['source', `salt://${copy}`];
    return state(path, 'file.managed', [content, ['makedirs', true]]);
  });
  if (pkgs.length > 0) states.push(state('packages', 'pkg.installed', [['pkgs', pkgs]]));
  if (states.length > 0) tree.addSls(template, `packages.${stem}`, states);
}
