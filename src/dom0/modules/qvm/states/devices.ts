import { QctlError } from '../../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { pairsOf } from '../../../../engine/context/pairs.ts';
import { unchanged } from '../../../../engine/context/plan.ts';
import { allDevices, Devices, type DeviceAssignment } from '../../../../qubesd/devices.ts';
import { pairsArg } from '../args.ts';
import { planEdits, type Edit } from '../edits.ts';
import { subjectOf, type SubjectQube } from '../subject.ts';

function parseDevice(key: string, given: Value): DeviceAssignment {
  const [, deviceClass, backend, port] = /^(\w+):([\w.-]+):([^:\s]+)$/.exec(key) ?? [];
  const options = pairsOf(given ?? []);
  if (!deviceClass || !backend || !port || !options) {
    throw new QctlError(`'${key}' is not a device with its options`, {
      hint: 'Write - pci:dom0:00_14.0: [{permissive: True}]',
    });
  }
  const texts = new Map(options.map(([option, value]) => [option, str(value)]));
  return { deviceClass, backend, port, deviceId: '*', mode: 'required', options: texts };
}

const optionsText = ({ options }: DeviceAssignment): string =>
  `(${[...options]
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(', ')})`;

async function lookUp(
  qube: SubjectQube,
  wanted: DeviceAssignment,
): Promise<{ devices?: Devices; current?: DeviceAssignment }> {
  const devices = qube.readFrom ? await Devices.of(qube.admin, qube.readFrom, wanted.deviceClass) : undefined;
  return {
    devices,
    current: devices?.assigned.find(({ backend, port }) => backend === wanted.backend && port === wanted.port),
  };
}

async function report({ admin, readFrom }: SubjectQube): Promise<string> {
  const assigned = (readFrom ? await allDevices(admin, readFrom) : []).flatMap((found) => found.assigned);
  const lines = assigned.map((one) => `    ${one.deviceClass}:${one.backend}:${one.port} ${optionsText(one)}`);
  return ['[ATTACHED]:', ...lines].join('\n');
}

export const devices = defineState({
  summary: 'Assign devices to a qube, or take them away. With no list, it reports them.',
  dom0Only: true,
  args: {
    attach: pairsArg('Devices as `CLASS:BACKEND:PORT`, each with a list of its options.'),
    detach: pairsArg('Devices to take away, in the same form.'),
  },
  async plan({ name, attach, detach }, context) {
    const qube = await subjectOf(context, name);
    if (attach.length + detach.length === 0) return unchanged(await report(qube));
    const edits: Edit[] = [];
    for (const [key, options] of attach) {
      const wanted = parseDevice(key, options);
      const { devices, current } = await lookUp(qube, wanted);
      if (current && optionsText(current) === optionsText(wanted)) continue;
      const apply = async (): Promise<void> => {
        if (current) await devices?.unassign(current);
        await devices?.assign(wanted);
      };
      edits.push({
        key,
        old: current ? `[ATTACHED] ${optionsText(current)}` : null,
        new: `[ATTACHED] ${optionsText(wanted)}`,
        apply,
      });
    }
    for (const [key, options] of detach) {
      const { devices, current } = await lookUp(qube, parseDevice(key, options));
      if (devices && current)
        edits.push({ key, old: '[ATTACHED]', new: '[DETACHED]', apply: () => devices.unassign(current) });
    }
    return planEdits('qvm.devices', `The devices of ${name}`, edits);
  },
});
