import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { runProgram } from '../commands.ts';
import { putFile } from '../files.ts';
import type { Layout } from '../layout.ts';

const REPOSITORY = '/usr/share/qctl-sandbox/packages';
/** What `apt-get update` would make of it, so that no refresh is needed. */
const APT_LIST = `/var/lib/apt/lists/${REPOSITORY.replaceAll('/', '_')}_._Packages`;

async function build(folder: string, name: string): Promise<{ bytes: Buffer; entry: string }> {
  const control = `Package: ${name}\nVersion: 4.3.0\nArchitecture: all\nMaintainer: qctl\nDescription: stands in for a package of Qubes\n`;
  putFile(`${folder}/package/DEBIAN/control`, control);
  await runProgram('dpkg-deb', '--build', `${folder}/package`, `${folder}/package.deb`);
  const bytes = fs.readFileSync(`${folder}/package.deb`);
  const digest = createHash('sha256').update(bytes).digest('hex');
  return { bytes, entry: `${control}Filename: ./${name}.deb\nSize: ${bytes.length}\nSHA256: ${digest}\n\n` };
}

/** Gives dom0 and every template an apt repository with an empty package of each name. */
export async function provideEmptyPackages(layout: Layout, names: readonly string[]): Promise<void> {
  if (names.length === 0 || layout.form === 'folders') return;
  if (!fs.existsSync('/etc/apt'))
    throw new QctlError("a fleet file's packages need a machine with apt", { hint: "Leave 'packages' out." });
  const layers = [layout.own('layers/system'), layout.own('qubes/dom0/root/upper')];
  const put = (file: string, text: string): void => layers.forEach((layer) => putFile(layer + file, text));
  put('/etc/apt/sources.list.d/qctl-sandbox.list', `deb [trusted=yes] file:${REPOSITORY} ./\n`);
  put(`${REPOSITORY}/Packages`, '');
  const work = layout.own('building');
  let index = '';
  for (const name of new Set(names)) {
    const { bytes, entry } = await build(work, name);
    for (const layer of layers) fs.writeFileSync(`${layer}${REPOSITORY}/${name}.deb`, bytes);
    index += entry;
  }
  for (const file of [`${REPOSITORY}/Packages`, APT_LIST]) put(file, index);
  fs.rmSync(work, { recursive: true });
}
