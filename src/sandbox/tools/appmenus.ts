import fs from 'node:fs';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { getFeature } from '../../qubesd/features.ts';
import { runProgram } from '../commands.ts';
import { CHOOSING, chosenQubes, misuse, needQube, print, type Tool } from './tool.ts';

// There is no desktop to draw menus on. What is left of them is these features, the first two as on Qubes.
const [CHOSEN, DEFAULT, AVAILABLE] = ['menu-items', 'default-menu-items', 'sandbox.menu-items'];

const entriesOf = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

export const qvmAppmenus: Tool = {
  usage:
    '[--get-whitelist|--get-default-whitelist|--get-available] [--set-whitelist FILE|--set-default-whitelist FILE] [--update] QUBE...',
  flags: `${CHOOSING} init create update remove force force-root source= get-whitelist get-default-whitelist
    get-available i-understand-format-is-unstable set-whitelist= set-default-whitelist=`,
  async run(invocation) {
    const { admin, has, value } = invocation;
    const source = has('source') ? (await needQube(admin, value('source'))).name : undefined;
    const lists = Object.entries({ 'set-whitelist': CHOSEN, 'set-default-whitelist': DEFAULT }).flatMap(
      ([flag, feature]) => {
        const file = value(flag);
        return file ? [[feature, entriesOf(fs.readFileSync(file === '-' ? 0 : file, 'utf8')).join(' ')]] : [];
      },
    );
    for (const { name } of await chosenQubes(invocation)) {
      const read = (feature: string): Promise<string | undefined> =>
        getFeature(admin, name, feature, { withTemplate: true });
      const copied = source && has('init') ? await getFeature(admin, source, CHOSEN) : undefined;
      if (copied !== undefined) await admin.call('admin.vm.feature.Set', name, CHOSEN, copied);
      for (const [feature, entries] of lists) await admin.call('admin.vm.feature.Set', name, feature, entries);
      if (has('get-whitelist')) print(entriesOf((await getFeature(admin, name, CHOSEN)) ?? (await read(DEFAULT))));
      if (has('get-default-whitelist')) print(entriesOf(await read(DEFAULT)));
      if (has('get-available')) print(entriesOf(await read(AVAILABLE)));
    }
  },
};

export const qvmSyncAppmenus: Tool = {
  usage: '[--regenerate-only] QUBE',
  flags: 'force-root regenerate-only',
  async run({ admin, site, words, has }) {
    if (words.length > 1) misuse('name one qube');
    const { name, state } = await needQube(admin, words[0]);
    if (has('regenerate-only')) return;
    if (state !== 'Running') throw new QctlError(`${name} must be running for its menus to be read`);
    const list = 'root:ls "$QCTL_FOLDER_ROOT/usr/share/applications" 2>/dev/null || true';
    const entries = entriesOf(await runProgram(site.qrexecClient, '-d', name, list));
    await admin.call(
      'admin.vm.feature.Set',
      name,
      AVAILABLE,
      entries.filter((entry) => /^[\w.+-]+\.desktop$/.test(entry)).join(' '),
    );
  },
};
