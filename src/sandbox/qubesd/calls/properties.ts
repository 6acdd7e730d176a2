import {
  defaultOf,
  isDefault,
  netvmOf,
  propertyNames,
  resetProperty,
  ruleOf,
  setProperty,
  valueOf,
  type PropertyHolder,
} from '../../model/properties.ts';
import { pythonBool } from '../../model/python-bool.ts';
import { lines, type Call, type AdminMethod, type Methods } from '../call.ts';

function describe({ fleet }: Call, holder: PropertyHolder, name: string): string {
  const { type } = ruleOf(holder, name);
  return `default=${pythonBool(isDefault(fleet, holder, name))} type=${type} ${valueOf(fleet, holder, name)}`;
}

const escaped = (text: string): string => text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');

/** A running qube that is given a netvm needs it running too. */
async function startNewNetvm({ fleet, power, arg }: Call, holder: PropertyHolder): Promise<void> {
  const netvm = arg === 'netvm' && holder?.boot && netvmOf(fleet, holder);
  if (netvm) await power.start(netvm);
}

function verbs(prefix: string, to: AdminMethod['to'], holderOf: (call: Call) => PropertyHolder): Methods {
  const verb = (
    takes: AdminMethod['takes'],
    answer: (call: Call, holder: PropertyHolder) => ReturnType<AdminMethod['answer']>,
  ): AdminMethod => ({
    takes,
    to,
    answer: (call) => answer(call, holderOf(call)),
  });
  return {
    [`${prefix}.List`]: verb(undefined, (_call, holder) => lines(propertyNames(holder))),
    [`${prefix}.Get`]: verb('arg', (call, holder) => describe(call, holder, call.arg)),
    [`${prefix}.GetAll`]: verb(undefined, (call, holder) =>
      lines(propertyNames(holder).map((name) => `${name} ${escaped(describe(call, holder, name))}`)),
    ),
    [`${prefix}.GetDefault`]: verb('arg', ({ fleet, arg }, holder) => {
      const [{ type }, value] = [ruleOf(holder, arg), defaultOf(fleet, holder, arg)];
      return value === undefined ? '' : `type=${type} ${value}`;
    }),
    [`${prefix}.Set`]: verb('both', (call, holder) => {
      setProperty(call.fleet, holder, call.arg, call.payload);
      return startNewNetvm(call, holder);
    }),
    [`${prefix}.Reset`]: verb('arg', (call, holder) => {
      resetProperty(call.fleet, holder, call.arg);
      return startNewNetvm(call, holder);
    }),
  };
}

export const propertyMethods: Methods = {
  ...verbs('admin.vm.property', undefined, ({ qube }) => qube),
  ...verbs('admin.property', 'dom0', () => undefined),
};
