import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { str, typeName } from '../../base/python/repr.ts';
import { arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';

export const variableArgs = {
  false_unsets: arg.flag('False removes a variable, instead of making it empty.'),
  clear_all: arg.flag('Treat every variable that is not named as False.'),
  update_minion: arg.flag('Has no effect: the variables last for this run, as they do without a minion service.'),
  permanent: arg.value('Has no effect: it is for Windows.'),
};

/** The variables to hand to `Host.setEnvironment`. */
export function wantedVariables(
  host: Host,
  given: PyDict,
  { false_unsets, clear_all }: { readonly false_unsets: boolean; readonly clear_all?: boolean },
): Record<string, string | null> {
  const cleared = false_unsets ? null : '';
  const wanted = new Map(
    Object.keys(clear_all ? host.facts.environment : {}).map((name) => [name, cleared as string | null]),
  );
  for (const [name, value] of given) {
    if (!/^[^=\0]+$/.test(str(name))) throw new QctlError(`'${str(name)}' cannot be the name of a variable`);
    if (typeof value !== 'string' && value !== false) {
      const hint = 'Put the value in quotes.';
      throw new QctlError(`the value of ${str(name)} must be a string or False, not ${typeName(value)}`, { hint });
    }
    wanted.set(str(name), value === false ? cleared : value);
  }
  return Object.fromEntries(wanted);
}
