import path from 'node:path';
import { LEGACY_FOLDER, POLICY_FOLDER } from '../dom0/policy/load.ts';
import { putFile, putFolders } from './files.ts';

/** Services, and the rules that Qubes gives each of them, without the argument. */
const DEFAULTS: readonly (readonly [services: string, ...rules: string[]])[] = [
  ['policy.RegisterArgument', '@anyvm @anyvm deny', '@anyvm dom0 deny'],
  ['qubes.ConnectTCP qubes.VMRootShell', '@anyvm @anyvm deny'],
  [
    'qubes.FeaturesRequest qubes.GetRandomizedTime qubes.NotifyTools qubes.NotifyUpdates qubes.SyncAppMenus',
    '@anyvm dom0 allow',
  ],
  ['qubes.Filecopy', '@anyvm @anyvm ask'],
  ['qubes.GetDate', '@tag:anon-vm @anyvm deny', '@anyvm @anyvm allow target=dom0'],
  ['qubes.GetImageRGBA qubes.OpenInVM qubes.OpenURL qubes.StartApp', '@anyvm @dispvm allow', '@anyvm @anyvm ask'],
  ['qubes.Notifications', '@anyvm @default allow target=dom0'],
  [
    'qubes.UpdatesProxy',
    '@tag:whonix-updatevm @default allow target=sys-whonix',
    '@tag:whonix-updatevm @anyvm deny',
    '@type:TemplateVM @default allow target=sys-net',
    '@anyvm @anyvm deny',
  ],
  ['qubes.VMExec qubes.VMExecGUI qubes.VMShell', '@anyvm @dispvm allow', '@anyvm @anyvm deny'],
];

/** The files through which trees open the Admin API to a qube, each with a few of the calls that it governs. */
const ADMIN_CALLS = {
  'admin-global-ro': 'admin.vm.List admin.property.Get admin.label.List',
  'admin-global-rwx': 'admin.vm.Create.AppVM admin.property.Set',
  'admin-local-ro': 'admin.vm.CurrentState admin.vm.property.Get admin.vm.feature.Get admin.vm.tag.List',
  'admin-local-rwx': 'admin.vm.Start admin.vm.Shutdown admin.vm.Remove admin.vm.property.Set admin.vm.tag.Set',
  'admin-policy-ro': 'policy.List policy.Get',
  'admin-policy-rwx': 'policy.Replace policy.Remove',
};

const HEADING = '# Stands in for the file that Qubes ships. Put your rules in one that sorts earlier.';

/** The qrexec policy of a newly installed dom0, whose files are below `root`. */
export function writeStockPolicy(root: string): void {
  const put = (name: string, lines: readonly string[]): void =>
    putFile(path.join(root, POLICY_FOLDER, name), lines.map((line) => `${line}\n`).join(''));
  const rules = DEFAULTS.flatMap(([services, ...own]) =>
    services.split(' ').flatMap((service) => own.map((rule) => `${service} * ${rule}`)),
  );
  const includes = Object.entries(ADMIN_CALLS).flatMap(([name, calls]) =>
    calls.split(' ').map((call) => `!include-service ${call} * include/${name}`),
  );
  put('35-compat.policy', ['!compat-4.0']);
  put('90-admin-default.policy', [HEADING, ...includes]);
  put('90-default.policy', [HEADING, ...rules]);
  for (const name of Object.keys(ADMIN_CALLS)) put(`include/${name}`, []);
  putFolders(root, [LEGACY_FOLDER.slice(1)]);
}
