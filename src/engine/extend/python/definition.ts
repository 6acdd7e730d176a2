import { arg, type ArgShape } from '../../context/arg.ts';
import type { Declarations, Signature } from './declarations.ts';

/** A module that may have a name. Whether it does on a target is known only once it has been loaded there. */
export interface Candidate {
  readonly module: Declarations;
  readonly signature: Signature | undefined;
}

const PYTHON = Symbol('python');

/** Where a name is to be found: in the first of these modules that has it, or else among the built-in ones. */
export interface Places {
  readonly paths: readonly string[];
  readonly isBuiltIn: boolean;
}

export const placesOf = (definition: object | undefined): Places | undefined =>
  (definition as { [PYTHON]?: Places } | undefined)?.[PYTHON];

/** What a Python function and a Python state both declare. The docstring is the documentation. */
export function common(
  candidates: readonly Candidate[],
  builtIn: object | undefined,
): { summary: string; details: string; [PYTHON]: Places } {
  const [first = '', ...rest] = candidates[0]?.signature?.docstring.split(/\n\s*\n/) ?? [];
  const files = candidates.map(({ module }) => module.file.served);
  return {
    summary: first.replace(/\s+/g, ' ') || 'It has no docstring.',
    details: [...rest, `It is Python, in ${files.map(({ source }) => source).join(' or ')}.`].join('\n\n'),
    [PYTHON]: { paths: files.map(({ path }) => path), isBuiltIn: builtIn !== undefined },
  };
}

/** Every parameter, as any value. Python applies the defaults itself. */
export function parametersOf(candidates: readonly Candidate[]): ArgShape {
  const parameters = candidates.flatMap(({ signature }) => signature?.parameters ?? []);
  const doc = (fallback: string | undefined): string =>
    fallback ? `It is \`${fallback}\` unless set.` : 'No default.';
  return Object.fromEntries(parameters.map(({ name, fallback }) => [name, arg.value(doc(fallback))]));
}
