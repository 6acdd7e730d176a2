import { pairsOf } from '../../../qubesd/qubes.ts';
import { installTemplate } from '../../model/default-fleet.ts';
import { raise, refuse } from '../../model/errors.ts';
import { checkRemovable, createQube } from '../../model/lifecycle.ts';
import { valueOf } from '../../model/properties.ts';
import { CLASSES, POOL, type QubeClass } from '../../model/state.ts';
import { lines, type AdminMethod, type Methods } from '../call.ts';

function create(klass: QubeClass, keys: RegExp): AdminMethod {
  return {
    takes: 'both',
    to: 'dom0',
    answer({ fleet, arg, payload }) {
      const given = pairsOf(payload.split(' '));
      for (const [key, value] of given) {
        if (!keys.test(key)) refuse(`Create takes no '${key}'`);
        if (key.startsWith('pool') && value !== POOL) raise('QubesException', `Unknown storage pool: ${value}`);
      }
      const [name = refuse('no name was given'), label = refuse('no label was given')] = [
        given.get('name'),
        given.get('label'),
      ];
      createQube(fleet, { name, klass, label, template: arg });
    },
  };
}

export const qubeMethods: Methods = {
  ...Object.fromEntries(
    CLASSES.flatMap((klass) => [
      [`admin.vm.Create.${klass}`, create(klass, /^(name|label)$/)],
      [`admin.vm.CreateInPool.${klass}`, create(klass, /^(name|label|pool(:\w+)?)$/)],
    ]),
  ),
  'admin.vmclass.List': { to: 'dom0', answer: () => lines(['AdminVM', ...CLASSES].sort()) },
  'admin.vm.List': {
    answer: ({ fleet, qube }) =>
      lines(
        (qube.klass === 'AdminVM' ? fleet.all : [qube]).map(
          ({ name, klass, power, uuid }) => `${name} class=${klass} state=${power} uuid=${uuid}`,
        ),
      ),
  },
  'admin.vm.Remove': { answer: ({ fleet, power, qube }) => power.remove(qube, () => checkRemovable(fleet, qube)) },
  'admin.vm.CreateDisposable': {
    takes: 'payload',
    async answer({ fleet, disposables, qube, payload }) {
      if (payload && payload !== 'uuid') refuse(`CreateDisposable takes no '${payload}'`);
      const template = qube.klass === 'AdminVM' ? fleet.find(valueOf(fleet, qube, 'default_dispvm')) : qube;
      const { name, uuid } = await disposables.create(template ?? refuse('there is no default_dispvm'));
      return payload ? `uuid:${uuid}` : name;
    },
  },
  // These two are not in the Admin API. They stand for the template repositories and for Xen.
  'sandbox.InstallTemplate': { takes: 'arg', to: 'dom0', answer: ({ fleet, arg }) => void installTemplate(fleet, arg) },
  'sandbox.Memory': { to: 'dom0', answer: ({ fleet }) => String(fleet.state.memory ?? '') },
};
