import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { installArgs } from '../args.ts';
import { installPackages } from '../install.ts';
import { namesOf, requestsOf } from '../requests.ts';

export const latest = defineState({
  summary: 'Keep packages installed at the newest version that the repositories have.',
  args: {
    ...installArgs,
    sources: arg.unsupported('A file has one version only: use pkg.installed.', null),
    resolve_capabilities: arg.unsupported('Name the package itself, or use pkg.installed.'),
    downloadonly: arg.unsupported('Call pkg.install with downloadonly through module.run.'),
    watch_flags: arg.flag('Has no effect: it is for Gentoo.', true),
    report_reboot_exit_codes: arg.flag('Has no effect: it is for Windows.', true),
  },
  place: inTheSystem,
  async plan(given, context) {
    const packages = await packagesOf(context);
    const names = namesOf(requestsOf(packages.manager, given)).sort();
    if (names.length === 0) return unchanged('No packages to install provided');
    const newer = await packages.newer(names, await packages.freshen(given, context.test));
    const { installed } = await packages.inventory();
    const unknown = names.filter((name) => !newer.has(name) && !installed.has(name));
    if (unknown.length > 0) return failed(unknown.map((name) => `No information found for '${name}'.`).join(' '));

    const apt = packages.manager.format === 'deb';
    const targets = [...newer.keys()].filter((name) => !(apt && given.only_upgrade) || installed.has(name));
    if (targets.length === 0) {
      const list = names.join(', ');
      return unchanged(
        names.length > 1 ? `All packages are up-to-date (${list}).` : `Package ${list} is already up-to-date`,
      );
    }
    const list = targets.join(', ');
    const apply = async (): Promise<Outcome> => {
      const requests = targets.map((name) => ({ name, spec: 'latest' }));
      const { changes, failure } = await installPackages(context, requests, given);
      if (failure) return failed(`${failure}\nCould not install ${list}.`, changes);
      const stale = targets.filter((name) => !Object.hasOwn(changes, name));
      if (stale.length > 0) return failed(`The following packages failed to update: ${stale.join(', ')}`, changes);
      return { changes, comment: `The following packages were successfully installed/upgraded: ${list}` };
    };
    return change({}, apply, { would: `The following packages would be installed/upgraded: ${list}` });
  },
});
