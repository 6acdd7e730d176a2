import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { among, GrainPath, missingFrom } from '../../../system/grains-file.ts';
import { delimiterArg as delimiter } from '../../../system/lookup.ts';

const value = arg.value('An item, or a list of them.').required();

export const listPresent = defineState({
  summary: 'Keep items in a grain that is a list, which is made if it is missing.',
  args: { value, delimiter },
  strictArgs: true,
  place: () => '/etc/salt/grains',
  plan({ name, value, delimiter }, context) {
    const grain = new GrainPath(context, name, delimiter);
    const added = missingFrom(grain.items(), value);
    if (added.length === 0) return unchanged(`Grain ${name} holds these items already`);
    return change({ new: grain.value ?? '' }, async () => ({
      changes: { new: await grain.store([...grain.items(), ...added]) },
    }));
  },
});

export const listAbsent = defineState({
  summary: 'Keep items out of a grain that is a list.',
  args: { value, delimiter },
  strictArgs: true,
  place: () => '/etc/salt/grains',
  plan({ name, value, delimiter }, context) {
    const grain = new GrainPath(context, name, delimiter);
    const deleted = [value].flat().filter((item) => among(grain.items(), item));
    if (deleted.length === 0) return unchanged(`Grain ${name} holds none of these items`);
    return change({ deleted }, async () => void (await grain.store(missingFrom(deleted, grain.items()))));
  },
});

export const append = defineState({
  summary: 'Keep items in a grain that is a list, and fail if there is no such grain.',
  args: { value, convert: arg.flag('Turn a single value that is there into a list first.'), delimiter },
  strictArgs: true,
  place: () => '/etc/salt/grains',
  plan({ name, value, convert, delimiter }, context) {
    const grain = new GrainPath(context, name, delimiter);
    if (grain.value === undefined) return failed(`Grain ${name} does not exist`);
    const items = grain.items(convert);
    const added = missingFrom(items, value);
    if (added.length === 0) return unchanged(`Grain ${name} holds these items already`);
    return change({ added: value }, async () => void (await grain.store([...items, ...added])));
  },
});
