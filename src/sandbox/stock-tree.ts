import path from 'node:path';
import { putFile, putFolders, putLink } from './files.ts';

const DEFAULTS = `# The settings that Qubes gives dom0. Add yours in a file that sorts later: maps merge, and lists are appended.
file_client: local
renderer: yaml_jinja
top_file_merging_strategy: merge
failhard: False
retcode_passthrough: True
pillar_opts: True
hash_type: md5
disable_modules: [git]
log_file: /var/log/salt/minion

file_roots:
  base:
    - /srv/salt
  user:
    - /srv/user_salt

pillar_roots:
  base:
    - /srv/pillar
    - /srv/pillar/base
  user:
    - /srv/user_pillar

nodegroups:
  dom0: dom0
  vm: '* and not dom0'
`;

const DOM0 = `backup_mode: minion
color: True
providers:
  service: systemd
grains:
  roles:
    - dom0
`;

const EXTERNAL_PILLAR = `ext_pillar:
  - qvm_features: []
  - qvm_prefs: []
  - qvm_tags: []
`;

const FORMULAS = ['update', 'virtual-machines'];
const formulaRoot = (name: string): string => `srv/formulas/base/${name}-formula`;

const mergedTops = (
  extra: string,
): string => `# Every top that 'qctl top.enable' has linked under _tops, merged into one.
{{ salt.top.get_top('salt://_tops', opts, saltenv=None${extra}) | yaml }}
`;

const FILES = {
  'etc/salt/minion_id': 'dom0\n',
  'etc/salt/minion.d/f_defaults.conf': DEFAULTS,
  'etc/salt/minion.d/minion.dom0.conf': DOM0,
  'etc/salt/minion.d/qubes_ext_pillar.conf': EXTERNAL_PILLAR,
  'srv/salt/top.sls': mergedTops(''),
  'srv/salt/topd/init.top': 'base:\n  dom0:\n    - topd\n',
  'srv/salt/topd/init.sls': '# Gives dom0 a state while no other top does.\ntopd-always-passes:\n  test.nop: []\n',
  'srv/pillar/top.sls': mergedTops(', pillar=True'),
  'srv/pillar/base/topd/config.top': 'base:\n  dom0:\n    - topd.config\n',
  'srv/pillar/base/topd/config.sls': '# Gives dom0 a pillar file while no other top does.\n{}\n',
};

/** The Python modules of a stock dom0, each with its virtual name and some of its functions. */
const PYTHON_MODULES = {
  '_modules/qubes_dom0_update': 'pkg version list_pkgs latest_version refresh_db install upgrade remove',
  '_modules/ext_module_qvm': 'qvm check state create remove clone prefs service features tags start shutdown run',
  '_modules/topd': 'top get_top enable disable enabled disabled is_enabled',
  '_modules/debug': 'debug mode',
  '_modules/qubes': 'qubes merge',
  '_modules/module_utils': 'module_utils',
  '_states/ext_state_qvm': 'qvm vm exists present absent clone prefs devices template_installed',
  '_states/debug': 'debug mode',
  '_states/status': 'status create',
  '_grains/boot_mode': 'boot_mode boot_mode',
  '_grains/pci_devs': 'pci_devs pci_devs',
  '_grains/redefined_dom0_grains': 'redefined_dom0_grains qubes_dom0',
  '_grains/whonix': 'whonix whonix',
  '_pillar/qvm_features': 'qvm_features ext_pillar',
  '_pillar/qvm_prefs': 'qvm_prefs ext_pillar',
  '_pillar/qvm_tags': 'qvm_tags ext_pillar',
};

function standIn([virtualName, ...functions]: readonly string[]): string {
  const definitions = functions.map((name) => `\n\ndef ${name}(*args, **kwargs):\n    raise NotImplementedError\n`);
  return `# Stands in for a module that Qubes ships.\n__virtualname__ = '${virtualName}'\n${definitions.join('')}`;
}

// Relative, so that they hold both in dom0 and in the sandbox's folder.
const LINKS = {
  'srv/salt/_tops/base/topd.top': '../../topd/init.top',
  'srv/pillar/_tops/base/topd.config.top': '../../base/topd/config.top',
};

/** The settings and roots of a newly installed dom0. */
export function writeStockTree(folder: string): void {
  for (const [name, text] of Object.entries(FILES)) putFile(path.join(folder, name), text);
  for (const [name, words] of Object.entries(PYTHON_MODULES)) {
    putFile(path.join(folder, `srv/salt/${name}.py`), standIn(words.split(' ')));
  }
  for (const [name, target] of Object.entries(LINKS)) putLink(path.join(folder, name), target);
  for (const name of FORMULAS) {
    const setting = `file_roots:\n  base:\n    - /${formulaRoot(name)}\n`;
    putFile(path.join(folder, `etc/salt/minion.d/formula-${name}.conf`), setting);
  }
  putFolders(folder, [...FORMULAS.map(formulaRoot), 'var/log/qubes']);
}
