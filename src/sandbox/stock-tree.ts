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

// Relative, so that they hold both in dom0 and in the sandbox's folder.
const LINKS = {
  'srv/salt/_tops/base/topd.top': '../../topd/init.top',
  'srv/pillar/_tops/base/topd.config.top': '../../base/topd/config.top',
};

/** The settings and roots of a newly installed dom0. */
export function writeStockTree(folder: string): void {
  for (const [name, text] of Object.entries(FILES)) putFile(path.join(folder, name), text);
  for (const [name, target] of Object.entries(LINKS)) putLink(path.join(folder, name), target);
  for (const name of FORMULAS) {
    const setting = `file_roots:\n  base:\n    - /${formulaRoot(name)}\n`;
    putFile(path.join(folder, `etc/salt/minion.d/formula-${name}.conf`), setting);
  }
  putFolders(folder, [...FORMULAS.map(formulaRoot), 'var/log/qubes']);
}
