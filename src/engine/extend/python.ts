import type { Context } from '../context/context.ts';
import { listEverywhere } from './list.ts';

/** The Python modules that Qubes ships. What they do is built in. */
const SHIPPED_BY_QUBES = new Set(
  `_states/debug _states/status _states/ext_state_qvm
  _modules/debug _modules/module_utils _modules/qubes _modules/topd _modules/ext_module_qvm _modules/qubes_dom0_update
  _grains/boot_mode _grains/pci_devs _grains/redefined_dom0_grains _grains/whonix`.split(/\s+/),
);

/** The name of a tree's own Python module, such as `mail` for `_states/mail.py` and `_states/mail/__init__.py`. */
export function pythonModuleName(path: string): string | undefined {
  const [, folder, name] = /^(_\w+)\/([^_./][^./]*)(?:\/__init__)?\.py$/.exec(path) ?? [];
  return SHIPPED_BY_QUBES.has(`${folder}/${name}`) ? undefined : name;
}

/** Nothing names a grains module when it uses one, so each is told of wherever states are rendered. */
export async function warnOfPythonGrains({ files, emit }: Context): Promise<void> {
  for (const { saltenv, path } of await listEverywhere(files, '_grains')) {
    if (!pythonModuleName(path)) continue;
    const message = `${saltenv}:${path} is a Python module, which qctl cannot run: the grains that it sets are missing`;
    const hint = 'Set them in /etc/salt/grains, or write a function in _modules/*.ts: see docs/extending.md.';
    emit({ type: 'warning', diagnostic: { message, hint } });
  }
}
