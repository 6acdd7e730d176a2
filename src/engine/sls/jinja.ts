import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Source } from '../../base/source.ts';
import { renderJinja } from '../../language/jinja/render.ts';
import { callFunction } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { loadGrainsOfCode } from '../context/late-grains.ts';
import { settleTests } from '../extend/python/slot.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { importLoader } from './imports.ts';
import { slsVariables, targetVariables } from './variables.ts';

/** What is being rendered, and for whom. */
export interface RenderJob {
  readonly context: Context;
  /** Missing for a text that the roots do not serve. */
  readonly file: ServedFile | undefined;
  /** Empty for data that is no SLS, and missing for a file's template, which gets no SLS variables. */
  readonly sls: string | undefined;
  readonly variables: ReadonlyMap<string, Value> | undefined;
}

const FLAGS = ['jinja_trim_blocks', 'jinja_lstrip_blocks', 'allow_undefined'];

function environmentFor(settings: Settings, isSls: boolean): PyDict {
  const given = settings.get(isSls ? 'jinja_sls_env' : 'jinja_env');
  const environment = given instanceof PyDict ? given.copy() : new PyDict();
  FLAGS.forEach((setting) => settings.flag(setting) && environment.set(setting.replace('jinja_', ''), true));
  return environment;
}

/** Salt's `jinja` renderer. */
export async function runJinja(source: Source, { context, file, sls, variables: given }: RenderJob): Promise<Source> {
  const saltenv = file?.saltenv ?? context.saltenv;
  const variables = targetVariables(context, saltenv);
  if (sls !== undefined)
    for (const [name, value] of Object.entries(slsVariables(sls, file))) variables.set(name, value);
  given?.forEach((value, name) => variables.set(name, value));
  const tpldir = variables.get('tpldir');
  await loadGrainsOfCode(context, source);
  await settleTests(context, source.text);
  const output = await renderJinja(
    { name: file?.path ?? '', source },
    {
      variables,
      globals: variables,
      environment: environmentFor(context.settings, Boolean(variables.get('sls'))),
      load: importLoader(context, saltenv, typeof tpldir === 'string' ? tpldir : ''),
      callFunction: (fn, args) => callFunction(context, { fn, args, keywords: new PyDict() }),
      secrets: context.secrets,
      warn: (diagnostic) => context.emit({ type: 'warning', diagnostic }),
    },
  );
  // Jinja drops a template's last line break, and Salt puts it back.
  if (!source.text.endsWith('\n')) return output;
  return { text: `${output.text}\n`, locate: (offset) => output.locate(Math.min(offset, output.text.length)) };
}
