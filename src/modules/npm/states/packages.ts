import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { flags, operand } from '../../../system/tool.ts';
import { npmArgs, npmPackages, runNpm } from './npm.ts';

const place = ({ dir }: { dir?: string }): string => dir ?? '/usr/local/lib';

export const installed = defineState({
  summary: 'Keep Node packages installed, each written `name` or `name@version`.',
  details: 'A range, a tag, an address or a path is handed to npm on every run, and is a change only if npm makes one.',
  args: {
    pkgs: arg.strings('Several packages, in place of `name`.'),
    force_reinstall: arg.flag('Install them even if they are there.'),
    registry: arg.string('The registry to use.'),
    ...npmArgs,
  },
  strictArgs: true,
  place,
  async plan(given, context) {
    const wanted = (given.pkgs?.length ? given.pkgs : [given.name]).map((spec) => operand('package', spec));
    const before = await npmPackages(context, given);
    const missing = wanted.filter((spec) => {
      const [, name = '', version] = /^(@?[^@]*)(?:@(.*))?$/.exec(spec) ?? [];
      const found = before.get(name);
      return given.force_reinstall || !found || (version !== undefined && version !== found.version);
    });
    const satisfied = `Package(s) '${wanted.join(', ')}' are installed`;
    if (missing.length === 0) return unchanged(satisfied);
    const apply = async (): Promise<Outcome> => {
      await runNpm(context, given, 'install', ...flags({ '--registry': given.registry }), ...missing);
      const same = JSON.stringify([...before]) === JSON.stringify([...(await npmPackages(context, given))]);
      return same && !given.force_reinstall ? { changes: {}, comment: satisfied } : {};
    };
    return change({ old: [], new: missing }, apply, {
      would: `NPM package(s) '${missing.join(', ')}' are set to be installed`,
      done: `Package(s) '${missing.join(', ')}' successfully installed`,
    });
  },
});

export const removed = defineState({
  summary: 'Keep a Node package uninstalled.',
  args: npmArgs,
  strictArgs: true,
  place,
  async plan(given, context) {
    const name = operand('package', given.name);
    if (!(await npmPackages(context, given)).has(name)) return unchanged(`Package '${name}' is not installed`);
    const apply = async (): Promise<Outcome> => {
      await runNpm(context, given, 'uninstall', name);
      return { changes: { [name]: 'Removed' }, comment: `Package '${name}' was successfully removed` };
    };
    return change({}, apply, { would: `Package '${name}' is set to be removed` });
  },
});
