import { didYouMean } from '../../../../base/diagnostics/near-name.ts';
import { toValue } from '../../../../base/python/data.ts';
import { str } from '../../../../base/python/repr.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { failed } from '../../../../engine/context/plan.ts';
import { getGlobalProperties } from '../../../../qubesd/properties.ts';
import { pairsArg } from '../args.ts';
import { planEdits, type Edit } from '../edits.ts';
import { INHERITED, sameValue, shownValue } from '../property-edits.ts';
import { adminOf, subjectOf } from '../subject.ts';

export const globalPrefs = defineState({
  summary: 'Set the global properties, as `qubes-prefs` does. Its name is not used.',
  details: "`'*default*'` gives a property its default again, and `none` unsets one that names a qube.",
  dom0Only: true,
  args: { set: pairsArg('Properties with their values, such as `default_netvm: sys-vpn`. They are set in order.') },
  async plan({ set }, context) {
    const admin = adminOf(context);
    const properties = await getGlobalProperties(admin);
    const edits: Edit[] = [];
    for (const [key, given] of set) {
      const current = properties.get(key);
      if (!current) return failed(`there is no global property '${key}'. ${didYouMean(key, properties.keys()) ?? ''}`);
      const edit = { key, old: shownValue(current), new: given };
      if (given === INHERITED) {
        if (!current.inherited) edits.push({ ...edit, apply: () => admin.call('admin.property.Reset', 'dom0', key) });
        continue;
      }
      const text = given === null || (current.type === 'vm' && /^none$/i.test(str(given))) ? '' : str(given);
      if (current.type === 'vm' && text) await subjectOf(context, text);
      if (current.inherited || !sameValue(current, text))
        edits.push({ ...edit, apply: () => admin.call('admin.property.Set', 'dom0', key, text) });
    }
    const listed = edits.map((edit) => ` ${edit.key} (${str(toValue(edit.old))} -> ${str(toValue(edit.new))})`);
    return planEdits('qvm.global_prefs', `The global properties${listed.join(',')}`, edits);
  },
});
