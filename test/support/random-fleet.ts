import { getFeatures, getTags } from '../../src/qubesd/features.ts';
import { getGlobalProperties, getProperties } from '../../src/qubesd/properties.ts';
import { readSettings } from '../../src/qubesd/qube-settings.ts';
import { linesOf, listQubes } from '../../src/qubesd/qubes.ts';
import { volumeSizes } from '../../src/qubesd/volume-sizes.ts';
import { TOOLS } from '../../src/sandbox/tools/index.ts';
import { runTool } from '../../src/sandbox/tools/tool.ts';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';

const NAMES = 'no yes null On y e1 a.b a_b init top include templates work work-vm vault sys-vpn x.sls True'.split(' ');
const TEXTS = [
  ...[
    '1',
    '',
    '0',
    '007',
    '1.0',
    '1e3',
    '0x1f',
    '12:30',
    '2024-01-01',
    'no',
    'None',
    '~',
    '-',
    '=',
    '<<',
    '*x',
    '&a',
    '!t',
  ],
  ...[
    '{{ 7*7 }}: #x',
    '{% raw %}',
    '{#',
    '{{{',
    "it's",
    '"',
    '\\n',
    ' lead',
    'trail ',
    'a: b',
    'a #b',
    '[a, b]',
    'a:',
    '%',
  ],
];
const RULES = [
  ['accept', 'example.com', 'tcp', '443'],
  ['accept', 'specialtarget=dns'],
  ['drop', '10.0.0.0/8', 'comment=lan, [all]: no'],
  ['accept', 'dst6=2001:db8::/32'],
];

function seeded(seed) {
  const below = (limit) => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) * (limit / 2 ** 32);
  return (choices) => choices[Math.floor(below(choices.length))];
}

/** One of the sandbox's commands, run in this process. */
export function command(box, name, ...args) {
  process.env.QCTL_QUBESD_SOCKET = box.socket;
  return runTool(name, TOOLS[name], args).finally(() => delete process.env.QCTL_QUBESD_SOCKET);
}

/** Changes the default fleet as a person might, by commands. What qubesd refuses is passed over. */
export async function changeAtRandom(box, seed, steps) {
  const pick = seeded(seed);
  const run = (...words) => command(box, ...words);
  const stock = (await listQubes(box.admin)).map(({ name }) => name);
  await box.call('admin.label.Create', 'dom0', 'off', '0x00aaff');
  for (let step = 0; step < steps; step++) {
    const all = (await listQubes(box.admin)).filter(({ name }) => name !== 'dom0');
    const any = (...classes) => pick(all.filter(({ klass }) => classes.length === 0 || classes.includes(klass))).name;
    const fresh = pick(NAMES);
    const label = `--label=${pick(['red', 'blue', 'black', 'off'])}`;
    const set = (qube, ...words) => run('qvm-prefs', '--', qube, ...words);
    const withRole = async (role) => {
      const qube = any('AppVM', ...(role === 'provides_network' ? ['DispVM'] : ['StandaloneVM']));
      await set(qube, role, 'True');
      return qube;
    };
    const making = [
      () => run('qvm-create', label, `--template=${any('TemplateVM')}`, fresh),
      () => run('qvm-create', label, '--class=StandaloneVM', `--template=${any('TemplateVM')}`, fresh),
      async () =>
        run('qvm-create', label, '--class=DispVM', `--template=${await withRole('template_for_dispvms')}`, fresh),
      () => run('qvm-clone', any(), fresh),
      () => run('qvm-clone', any('TemplateVM'), fresh),
      () => box.call('sandbox.InstallTemplate', 'dom0', pick(['fedora-43', 'whonix.18'])),
    ];
    const changing = [
      ...making,
      () => (stock.includes(fresh) ? undefined : box.call('admin.vm.Remove', pick([fresh, 'fedora-43']))),
      async () => set(any(), 'netvm', await withRole('provides_network')),
      async () => set(await withRole('provides_network'), 'netvm', await withRole('provides_network')),
      () => set(any(), pick(['netvm', 'default_dispvm', 'audiovm', 'kernel']), ''),
      async () => set(any(), pick(['default_dispvm', 'management_dispvm']), await withRole('template_for_dispvms')),
      () => set(any(), pick(['guivm', 'audiovm']), any()),
      () => set(any('AppVM'), 'template', any('TemplateVM')),
      () => set(any(), pick(['memory', 'maxmem', 'vcpus', 'qrexec_timeout']), pick(['2', '400', '4000'])),
      () => set(any(), pick(['autostart', 'include_in_backups', 'provides_network']), pick(['True', 'False'])),
      () => set(any(), pick(['kernelopts', 'default_user']), pick([...TEXTS, 'two\nlines'])),
      () => run('qvm-prefs', '--default', any(), pick(['netvm', 'virt_mode', 'provides_network', 'memory'])),
      () => set('dom0', 'default_dispvm', any('AppVM')),
      () =>
        run('qvm-features', '--', pick([any(), 'dom0']), pick(['no', '1', 'vm-config.x', 'service.odd']), pick(TEXTS)),
      () => run('qvm-features', '--', any(), pick(['gui-allow-fullscreen', 'menu-items', 'null']), pick(TEXTS)),
      () => run('qvm-features', '--', any(), 'vm-config.api-token', `hunter2 ${pick(TEXTS)}`),
      () => run('qvm-features', '--unset', any(), pick(['no', 'internal', 'servicevm'])),
      () => run('qvm-service', any(), pick(['cups', 'on', '1.0']), pick(['on', 'off'])),
      () => run('qvm-tags', any(), pick(['add', 'add', 'del']), pick(['office', 'no', '007', '1_0'])),
      () => run('qvm-firewall', any(), 'add', '--before=0', ...pick(RULES)),
      () => run('qvm-firewall', any(), 'reset'),
      () =>
        run('qvm-pci', 'assign', ...pick([[], ['--required'], ['--option=permissive=True']]), any(), 'dom0:00_14.0'),
      () =>
        box.call(
          'admin.vm.device.usb.Assign',
          any(),
          `${any()}+${pick(['2-1', '2-3.1'])}+0781+5581+x`,
          "mode='ask-to-attach'",
        ),
      () => run('qvm-volume', 'resize', `${any()}:${pick(['private', 'root'])}`, pick(['20GiB', '20GB', '20500MiB'])),
      () => box.call('admin.vm.notes.Set', any('AppVM'), '', `é “x”\n\t${pick(TEXTS)}\n`),
      async () =>
        run('qubes-prefs', pick(['default_netvm', 'updatevm', 'clockvm']), await withRole('provides_network')),
      () =>
        run(
          'qubes-prefs',
          ...pick([
            ['default_template', any('TemplateVM')],
            ['default_netvm', ''],
            ['--default', 'clockvm'],
          ]),
        ),
      () =>
        run(
          'qubes-prefs',
          ...pick([
            ['default_qrexec_timeout', '90'],
            ['check_updates_vm', 'False'],
          ]),
        ),
    ];
    try {
      await pick(step < 8 ? making : changing)();
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
    }
  }
}

/** All that qubesd says of a fleet, but for what follows from the order in which its qubes were made. */
export async function factsOf({ admin }) {
  const lasting = (properties) =>
    Object.fromEntries([...properties].filter(([key]) => !/^(qid|uuid|dispid|(visible_)?(ip|gateway))$/.test(key)));
  const facts = {
    globals: lasting(await getGlobalProperties(admin)),
    labels: linesOf(await admin.call('admin.label.List')),
  };
  for (const { name, klass } of await listQubes(admin)) {
    const { notes, rules, devices = [] } = name === 'dom0' ? {} : await readSettings(admin, name);
    facts[`qube ${name}`] = {
      ...{ klass, notes, rules, devices: new Set(devices), sizes: await volumeSizes(admin, name) },
      ...{ properties: lasting(await getProperties(admin, name)), features: await getFeatures(admin, name) },
      tags: await getTags(admin, name),
    };
  }
  return facts;
}
