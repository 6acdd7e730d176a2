import { printable } from '../../../base/diagnostics/printable.ts';
import { raise, refuse } from '../../model/errors.ts';
import { addTag, checkTag, featureWithTemplate, setFeature } from '../../model/features.ts';
import { checkLabel } from '../../model/properties.ts';
import { STOCK_LABELS } from '../../model/state.ts';
import { lines, type Call, type Methods } from '../call.ts';

const noFeature = ({ qube, arg }: Call): never =>
  raise('QubesFeatureNotFoundError', `Feature not set for domain ${qube.name}: ${arg}`);

/** Features, tags, notes and labels. */
export const annotationMethods: Methods = {
  'admin.vm.feature.List': { answer: ({ qube }) => lines(qube.features.keys()) },
  'admin.vm.feature.Get': { takes: 'arg', answer: (call) => call.qube.features.get(call.arg) ?? noFeature(call) },
  'admin.vm.feature.CheckWithTemplate': {
    takes: 'arg',
    answer: (call) => featureWithTemplate(call.fleet, call.qube, call.arg) ?? noFeature(call),
  },
  'admin.vm.feature.Set': {
    takes: 'both',
    answer: ({ fleet, qube, arg, payload }) => setFeature(fleet, qube, arg, payload),
  },
  'admin.vm.feature.Remove': {
    takes: 'arg',
    answer(call) {
      if (!call.qube.features.delete(call.arg)) noFeature(call);
      call.fleet.emit(call.qube, `domain-feature-delete:${call.arg}`, { feature: call.arg });
    },
  },

  'admin.vm.tag.List': { answer: ({ qube }) => lines(qube.tags.toSorted()) },
  'admin.vm.tag.Get': {
    takes: 'arg',
    answer({ qube, arg }) {
      checkTag(arg);
      return qube.tags.includes(arg) ? '1' : '0';
    },
  },
  'admin.vm.tag.Set': { takes: 'arg', answer: ({ fleet, qube, arg }) => addTag(fleet, qube, arg) },
  'admin.vm.tag.Remove': {
    takes: 'arg',
    answer({ fleet, qube, arg }) {
      checkTag(arg);
      if (!qube.tags.includes(arg)) raise('QubesTagNotFoundError', `Tag not set for domain ${qube.name}: ${arg}`);
      qube.tags = qube.tags.filter((tag) => tag !== arg);
      fleet.emit(qube, `domain-tag-delete:${arg}`, { tag: arg });
    },
  },

  'admin.vm.notes.Get': { answer: ({ qube }) => qube.notes },
  'admin.vm.notes.Set': {
    takes: 'payload',
    answer({ qube, payload }) {
      qube.notes = printable(payload);
    },
  },

  'admin.label.List': { to: 'dom0', answer: ({ fleet }) => lines(fleet.state.labels.keys()) },
  'admin.label.Get': {
    to: 'dom0',
    takes: 'arg',
    answer({ fleet, arg }) {
      checkLabel(fleet, arg);
      return fleet.state.labels.get(arg);
    },
  },
  'admin.label.Create': {
    to: 'dom0',
    takes: 'both',
    answer({ fleet, arg, payload }) {
      if (fleet.state.labels.has(arg)) raise('QubesValueError', 'label already exists');
      if (!/^[a-z][\w-]*$/i.test(arg) || !/^0x[\da-f]{6}$/i.test(payload)) refuse('a label needs a name and 0xRRGGBB');
      fleet.state.labels.set(arg, payload);
    },
  },
  'admin.label.Remove': {
    to: 'dom0',
    takes: 'arg',
    answer({ fleet, arg }) {
      checkLabel(fleet, arg);
      if (Object.hasOwn(STOCK_LABELS, arg)) refuse(`the label ${arg} is built in`);
      if (fleet.all.some((qube) => qube.properties.get('label') === arg)) raise('QubesException', 'label still in use');
      fleet.state.labels.delete(arg);
    },
  },
};
