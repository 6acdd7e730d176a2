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

const MODES = ['required', 'auto-attach', 'ask-to-attach'];

/** Where it has no device id or no mode, an assignment with any will do. */
type WantedDevice = Omit<DeviceAssignment, 'deviceId' | 'mode'> & Partial<DeviceAssignment>;

export function parseDevice(key: string, given: Value): WantedDevice {
  const [, deviceClass, backend, port, deviceId] = /^(\w+):([\w.-]+):([^:\s]+)(?::(\S+))?$/.exec(key) ?? [];
  const pairs = pairsOf(given ?? []);
  if (!deviceClass || !backend || !port || !pairs) {
    throw new QctlError(`'${key}' is not a device with its options`, {
      hint: 'Write - pci:dom0:00_14.0: [{permissive: True}]',
    });
  }
  const options = new Map(pairs.map(([option, value]) => [option, str(value)]));
  const mode = options.get('mode');
  if (mode !== undefined && !MODES.includes(mode))
    throw new QctlError(`the mode of ${key} cannot be '${mode}'`, { hint: `Use one of: ${MODES.join(', ')}.` });
  options.delete('mode');
  return { deviceClass, backend, port, deviceId, mode, options };
}

const assignmentOf = ({ deviceId = '*', mode = 'required', ...rest }: WantedDevice): DeviceAssignment => ({
  ...rest,
  deviceId,
  mode,
});

const optionsText = ({ options }: WantedDevice): string =>
  `(${[...options]
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(', ')})`;

async function lookUp(
  qube: SubjectQube,
  wanted: WantedDevice,
): Promise<{ devices?: Devices; current?: DeviceAssignment }> {
  const devices = qube.readFrom ? await Devices.of(qube.admin, qube.readFrom, wanted.deviceClass) : undefined;
  const isWanted = ({ backend, port, deviceId }: DeviceAssignment): boolean =>
    backend === wanted.backend && port === wanted.port && deviceId === (wanted.deviceId ?? deviceId);
  return { devices, current: devices?.assigned.find(isWanted) };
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
    attach: pairsArg(
      'Devices as `CLASS:BACKEND:PORT[:DEVICE_ID]`, each with a list of its options. The option `mode` is `required` (the default), `auto-attach` or `ask-to-attach`.',
    ),
    detach: pairsArg('Devices to take away, in the same form.'),
  },
  async plan({ name, attach, detach }, context) {
    const qube = await subjectOf(context, name);
    if (attach.length + detach.length === 0) return unchanged(await report(qube));
    const edits: Edit[] = [];
    for (const [key, options] of attach) {
      const wanted = parseDevice(key, options);
      const { devices, current } = await lookUp(qube, wanted);
      const hasMode = current?.mode === (wanted.mode ?? current?.mode);
      if (current && hasMode && optionsText(current) === optionsText(wanted)) continue;
      const apply = async (): Promise<void> => {
        if (current) await devices?.unassign(current);
        await devices?.assign(assignmentOf(wanted));
      };
      edits.push({
        key,
        old: current ? `[ATTACHED] ${optionsText(current)}${hasMode ? '' : ` ${current.mode}`}` : null,
        new: `[ATTACHED] ${optionsText(wanted)}${wanted.mode ? ` ${wanted.mode}` : ''}`,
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
