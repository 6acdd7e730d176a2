import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { flags, liveOutput, operand, runChecked, runTool, toolFailure } from '../../../system/tool.ts';

const gemArgs = {
  gem_bin: arg.string('The program to run.').default('gem'),
  user: arg.string('The user that runs it.'),
  ruby: arg.unsupported("Give that Ruby's own program as `gem_bin`.", null),
};
type GemArgs = ArgValues<typeof gemArgs> & { readonly name: string; readonly version?: string };

const place = ({ user = 'root' }: GemArgs): string => (user === 'root' ? '/usr/local/lib' : `~${user}`);

/** A dry run finds nothing where an earlier state may still bring the program or the user. */
async function isInstalled({ host, test }: Context, { gem_bin, user, name, version }: GemArgs): Promise<boolean> {
  operand('gem', name);
  if (test && !((await host.which(gem_bin)) && (await host.user(user ?? 0)))) return false;
  const argv = [gem_bin, 'list', '--installed', '--exact', ...flags({ '--version': version }), name];
  const result = await runTool(host, argv, { user, cwd: '/' });
  if (!/^(true|false)$/.test(result.stdout.trim())) throw toolFailure(result);
  return result.status === 0;
}

const gem = (context: Context, { gem_bin, user }: GemArgs, ...args: string[]): Promise<string> =>
  runChecked(context.host, [gem_bin, ...args], { user, cwd: '/', ...liveOutput(context) });

export const installed = defineState({
  summary: 'Keep a Ruby gem installed.',
  args: {
    version: arg.string("An exact version, or a comparison such as `'>= 1.2'`."),
    rdoc: arg.flag('Make its RDoc pages.'),
    ri: arg.flag('Make its ri pages.'),
    pre_releases: arg.flag('Accept a pre-release.'),
    proxy: arg.string('The HTTP proxy to use.'),
    source: arg.string('The repository to use.'),
    ...gemArgs,
  },
  strictArgs: true,
  place,
  async plan(given, context) {
    const { name } = given;
    if (await isInstalled(context, given)) return unchanged('Gem is already installed.');
    const pages = (['rdoc', 'ri'] as const).filter((kind) => given[kind]).join(',');
    const options = flags({
      '--version': given.version,
      [pages ? `--document=${pages}` : '--no-document']: true,
      '--prerelease': given.pre_releases,
      '--http-proxy': given.proxy,
      '--source': given.source,
    });
    const apply = async (): Promise<Outcome> => {
      await gem(context, given, 'install', name, ...options);
      return { changes: { [name]: 'Installed' }, comment: 'Gem was successfully installed' };
    };
    return change({}, apply, { would: `The gem ${name} would have been installed` });
  },
});

export const removed = defineState({
  summary: 'Keep a Ruby gem uninstalled, in all its versions.',
  args: gemArgs,
  strictArgs: true,
  place,
  async plan(given, context) {
    const { name } = given;
    if (!(await isInstalled(context, given))) return unchanged('Gem is not installed.');
    const apply = async (): Promise<Outcome> => {
      const said = await gem(context, given, 'uninstall', name, '--all', '--executables');
      if (await isInstalled(context, given)) return failed(`The gem ${name} is still there:\n${said.trim()}`);
      return { changes: { [name]: 'Removed' }, comment: 'Gem was successfully removed.' };
    };
    return change({}, apply, { would: `The gem ${name} would have been removed` });
  },
});
