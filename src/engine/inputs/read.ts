import { diagnosticsOf, QctlError, QctlErrors } from '../../base/diagnostics/diagnostic.ts';
import { concealUnparsed } from '../../language/secrets/unparsed.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { readSource } from '../sls/source.ts';
import type { Input } from './input.ts';
import { parseInputs, type InputsFile } from './parse.ts';

const FILE_NAME = 'inputs.yaml';

async function readFile(context: Context, file: ServedFile): Promise<InputsFile> {
  const { secrets } = context;
  let text = '';
  try {
    const source = await readSource(context, file);
    text = source.text;
    const parsed = parseInputs(source, secrets.isSecretKey);
    secrets.learnInputs(parsed.inputs, context.pillar);
    return parsed;
  } catch (error) {
    if (!(error instanceof QctlError)) throw error;
    // Nothing tells which of its inputs are secret.
    return { inputs: [], errors: diagnosticsOf(concealUnparsed(error, text, ['default', 'choices'])) };
  }
}

/** What `FORMULA/inputs.yaml` declares, or nothing without that file. It throws with every error in the file. */
async function readInputs(context: Context, saltenv: string, formula: string): Promise<readonly Input[]> {
  const file = await context.files.find(saltenv, `${formula.replaceAll('.', '/')}/${FILE_NAME}`);
  if (!file) return [];
  const { inputs, errors } = await readFile(context, file);
  const [first, ...rest] = errors.map((error) => ({ ...error, headline: `${saltenv}:${file.path} is not valid` }));
  if (first) throw new QctlErrors([first, ...rest]);
  return inputs;
}

const inputsByFormula = (): Map<string, Promise<readonly Input[]>> => new Map();

/** The inputs of each formula that an SLS lies in, innermost first: those of `a.b` and of `a` for `a.b`. */
export function inputsOfSls(context: Context, saltenv: string, sls: string): Promise<readonly Input[]> {
  const known = context.memo.of(inputsByFormula);
  const key = `${saltenv}:${sls}`;
  if (!known.has(key)) {
    const parts = sls.split(/[./]/);
    const outer = parts.length > 1 ? inputsOfSls(context, saltenv, parts.slice(0, -1).join('.')) : [];
    known.set(
      key,
      Promise.all([readInputs(context, saltenv, parts.join('.')), outer]).then((lists) => lists.flat()),
    );
  }
  return known.get(key)!;
}

async function readEnvironment(context: Context, saltenv: string): Promise<InputsFile[]> {
  const paths = (await context.files.list(saltenv, '')).files.filter((path) => path.endsWith(`/${FILE_NAME}`));
  const files = await Promise.all(paths.map((path) => context.files.find(saltenv, path)));
  return Promise.all(files.flatMap((file) => (file ? [readFile(context, file)] : [])));
}

const wholeTree = (): { files?: Promise<InputsFile[]> } => ({});

/** Every inputs file of every environment. One that cannot be listed is left to the runs that use it. */
export function allInputsFiles(context: Context): Promise<InputsFile[]> {
  const readAll = async (): Promise<InputsFile[]> => {
    const environments = await context.files.environments().catch(() => []);
    const lists = environments.map((saltenv) => readEnvironment(context, saltenv).catch(() => []));
    return (await Promise.all(lists)).flat();
  };
  return (context.memo.of(wholeTree).files ??= readAll());
}
