import { str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { arg, type Arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { failed } from '../../../../engine/context/plan.ts';
import { volumeSizes } from '../../../../qubesd/volume-sizes.ts';
import { planEdits, type Edit } from '../edits.ts';
import { subjectOf } from '../subject.ts';

/** As `qvm-volume` reads it: `G` and `GB` count in thousands, and `Gi` and `GiB` in 1024s. */
function bytesOf(size: Value): number | undefined {
  const [, digits, unit, binary] = /^(\d{1,15}) ?(?:([KMGT])(i)?)?B?$/i.exec(str(size)) ?? [];
  const power = unit ? 'KMGT'.indexOf(unit.toUpperCase()) + 1 : 0;
  return digits === undefined ? undefined : Number(digits) * (binary ? 1024 : 1000) ** power;
}

const size = (doc: string): Arg<number | undefined> => arg.custom('a size, such as 20GiB', doc, bytesOf);

export const volumes = defineState({
  summary: "Grow a qube's volumes. One that is larger is left as it is, since shrinking loses data.",
  dom0Only: true,
  args: {
    private: size('The least size of the volume that holds `/home` and `/rw`.'),
    root: size("The least size of a template's or a standalone's system."),
    volatile: size('The least size of the volume that holds swap.'),
  },
  async plan({ name, ...wanted }, context) {
    const { admin, readFrom } = await subjectOf(context, name);
    const sizes = readFrom ? await volumeSizes(admin, readFrom) : undefined;
    const edits: Edit[] = [];
    for (const key of ['private', 'root', 'volatile'] as const) {
      const [old = null, bytes] = [sizes?.get(key), wanted[key]];
      if (bytes === undefined || (old ?? 0) >= bytes) continue;
      if (old === null && readFrom === name)
        return failed(`${name} has no ${key} volume of its own; grow its template's`);
      edits.push({ key, old, new: bytes, apply: () => admin.call('admin.vm.volume.Resize', name, key, String(bytes)) });
    }
    return planEdits('qvm.volumes', `The volumes of ${name}`, edits);
  },
});
