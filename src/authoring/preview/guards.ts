import type { Data } from '../../base/python/data.ts';
import { builtInFunctions } from '../../dom0/modules/catalogues.ts';
import { status } from '../../dom0/modules/qvm/functions/status.ts';
import type { Catalogue, Context } from '../../engine/context/context.ts';
import type { FunctionDefinition } from '../../engine/context/define-function.ts';
import type { Host } from '../../engine/host/host.ts';
import { sleep } from '../../modules/test/functions/probes.ts';
import { NeedsMachine, type Assumptions } from './assumptions.ts';

const READS = new Set<unknown>(['facts', 'stat', 'list', 'realpath', 'read', 'hash', 'which', 'user', 'group']);

/** A host that writes and runs nothing. It reads only where `mayRead` says so. */
export function guardedHost(host: Host, mayRead: () => boolean): Host {
  return new Proxy({} as Host, {
    get(_, member) {
      if (READS.has(member) && mayRead()) {
        const found: unknown = Reflect.get(host, member);
        return typeof found === 'function' ? (found.bind(host) as unknown) : found;
      }
      if (member === 'facts') throw new NeedsMachine();
      return () => Promise.reject(new NeedsMachine());
    },
  });
}

/** The pillar is rendered in dom0 whatever the target, so its `#!py` files run as they do in any run. */
export const withPythonOf = (machine: Host, guarded: Host): Host =>
  new Proxy(guarded, {
    get: (_, member): unknown => Reflect.get(member === 'startPython' ? machine : guarded, member),
  });

/** Another machine has neither qubes nor dom0's accounts. */
const ONLY_ON_QUBES = /^qvm\.|^(user|group)\.info$/;

/** Stands for what a command would have printed. */
const UNKNOWN_TEXT = 'unknown';

/** An answer of the usual shape, so that the rest of the template can still be looked at. */
const GUESSES: readonly (readonly [name: RegExp, guess: Data])[] = [
  [/^cmd\.(run_all|script)$/, { pid: 0, retcode: 0, stdout: UNKNOWN_TEXT, stderr: '' }],
  [/retcode$/, 0],
  [/exists$|^cmd\.has_exec$/, false],
  [/^file\.(find|readdir)$/, []],
  [/^user\.info$/, { name: 'user', home: '/home/user', uid: 1000, gid: 1000, groups: [] }],
  [/^group\.info$/, { name: 'user', gid: 1000, members: ['user'] }],
];

function mayRun(name: string, definition: FunctionDefinition, { dom0 }: Context): boolean {
  if (definition !== builtInFunctions.get(name)) return false;
  // Aimed at a qube, a qvm function only says that it is for dom0.
  if (name.startsWith('qvm.') && !dom0) return true;
  return (
    definition.effect === 'reads' && definition !== sleep && (dom0?.qubes !== undefined || !ONLY_ON_QUBES.test(name))
  );
}

function guarded(name: string, definition: FunctionDefinition, assumptions: Assumptions): FunctionDefinition {
  return {
    ...definition,
    async run(args, context, extras) {
      try {
        if (mayRun(name, definition, context)) return await definition.run(args, context, extras);
      } catch (error) {
        if (!(error instanceof NeedsMachine)) throw error;
      }
      assumptions.note(`the answer of ${name}`, name);
      if (name.startsWith('qvm.')) return status(context, { name, passed: false });
      return structuredClone(GUESSES.find(([names]) => names.test(name))?.[1]) ?? UNKNOWN_TEXT;
    },
  };
}

/** The same catalogue, with each function passed through `wrap`. */
export function wrapFunctions(
  functions: Catalogue<FunctionDefinition>,
  wrap: (name: string, definition: FunctionDefinition) => FunctionDefinition,
): Catalogue<FunctionDefinition> {
  return {
    names: (family) => functions.names(family),
    whyMissing: (name) => functions.whyMissing?.(name),
    get(name) {
      const definition = functions.get(name);
      return definition && wrap(name, definition);
    },
  };
}

/** Functions that change nothing. One that would, or that needs the machine, gives a guess and notes an assumption. */
export function guardedFunctions(
  functions: Catalogue<FunctionDefinition>,
  assumptions: Assumptions,
): Catalogue<FunctionDefinition> {
  return wrapFunctions(functions, (name, definition) => guarded(name, definition, assumptions));
}
