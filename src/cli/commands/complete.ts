import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { ISOLATIONS } from '../../base/settings/defaults.ts';
import { FAILED } from '../../dom0/run/events.ts';
import type { Context } from '../../engine/context/context.ts';
import { dottedName } from '../../engine/sls/names.ts';
import { listQubes } from '../../qubesd/qubes.ts';
import { LOG_LEVEL_NAMES } from '../../ui/messages.ts';
import { FORMATS } from '../../ui/output/format.ts';
import { STATE_OUTPUTS } from '../../ui/output/highstate.ts';
import { CommandLine, parseCommandLine } from '../command-line.ts';
import { CALL, COMMANDS } from '../commands.ts';
import { flag, FLAG_NAMES, type FlagName } from '../flags.ts';
import { withDom0 } from '../with-dom0.ts';

const CHOICES: Partial<Record<FlagName, readonly string[]>> = {
  out: FORMATS,
  isolation: ISOLATIONS,
  'state-output': STATE_OUTPUTS,
  'log-level': LOG_LEVEL_NAMES,
};

async function flagValues(name: FlagName, { dom0 }: Context): Promise<readonly string[]> {
  const namesQubes = /^(A,B|TEMPLATE)$/.test(flag(name).value ?? '');
  if (!namesQubes || !dom0?.qubes) return CHOICES[name] ?? [];
  return [...(await listQubes(dom0.qubes)).map((qube) => qube.name), ...(name === 'targets' ? [FAILED] : [])];
}

/** The dotted names of the files with this ending, in every environment. */
async function dottedNames({ files }: Context, ending: string): Promise<string[]> {
  const listings = await Promise.all((await files.environments()).map((saltenv) => files.list(saltenv, '')));
  const paths = listings
    .flatMap((listing) => listing.files.map((path) => path.replace(/\.sls\.ts$/, '.sls')))
    .filter((path) => path.endsWith(ending) && !path.startsWith('_'));
  return paths.map(dottedName).filter((name) => name !== 'top');
}

async function wordValues(first: string | undefined, context: Context): Promise<readonly string[]> {
  const listed = [...COMMANDS].flatMap(([name, { hidden }]) => (hidden ? [] : [name]));
  if (first === undefined) return [...listed, 'sandbox', ...context.functions.names()];
  if (first === 'sandbox') return ['create', 'exec', 'destroy'];
  if (first === 'explain') return ['config', 'top', 'pillar', 'state', 'policy'];
  if (first === 'history') return ['last', 'prune'];
  if (first === 'state.single') return context.states.names();
  if (first === 'doc') return [...context.states.names(), ...context.functions.names()];
  if (/^(top\.|provision$|test$)/.test(first)) return dottedNames(context, '.top');
  return /^(state\.|lint$|disposable$)/.test(first) ? dottedNames(context, '.sls') : [];
}

async function candidates(typed: CommandLine, last: string, current: string, context: Context): Promise<string[]> {
  const joined = /^--([\w-]+)=/.exec(current);
  const name = FLAG_NAMES.find((one) => flag(one).value && (joined ? one === joined[1] : `--${one}` === last));
  if (!joined && current.startsWith('-')) {
    const { flags } = COMMANDS.get(typed.words[0] ?? '') ?? CALL;
    return [...flags, 'sandbox' as const, 'help' as const].map((one) => `--${one}${flag(one).value ? '=' : ''}`);
  }
  // Only the last item of a comma list is being typed.
  const kept = /^.*[=,]/.exec(current)?.[0] ?? '';
  if (kept.endsWith('=') && !joined)
    return kept === 'saltenv=' ? (await context.files.environments()).map((env) => kept + env) : [];
  return (await (name ? flagValues(name, context) : wordValues(typed.words[0], context))).map((value) => kept + value);
}

/** The shells' completion calls this with the words typed so far. Whatever cannot be read just offers nothing. */
export async function run({ tail }: CommandLine): Promise<number> {
  const [current = '', last = ''] = tail.toReversed();
  try {
    const awaitsValue = FLAG_NAMES.some((name) => `--${name}` === last && flag(name).value);
    const typed = parseCommandLine(tail.slice(0, awaitsValue ? -2 : -1));
    const quiet = new CommandLine([...typed.flags, { name: 'log-level', value: 'quiet' }], [], []);
    const found = await withDom0(quiet, ({ context }) => candidates(typed, last, current, context));
    const offered = new Set(found.filter((word) => word.startsWith(current) && /^[\w.,:=@+-]+$/.test(word)));
    process.stdout.write(
      [...offered]
        .sort()
        .map((word) => `${word}\n`)
        .join(''),
    );
  } catch (error) {
    if (!(error instanceof QctlError)) throw error;
  }
  return 0;
}
