import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../../engine/context/plan.ts';
import { getRules, normaliseRule, setRules } from '../../../../qubesd/firewall.ts';
import { noteManaged } from '../../../history/recording-admin.ts';
import { subjectOf } from '../subject.ts';

export const firewall = defineState({
  summary: "Replace a qube's firewall rules. With no list, it reports them.",
  dom0Only: true,
  args: {
    set: arg.strings('The rules, such as `action=accept dsthost=example.com proto=tcp dstports=443`.').default([]),
  },
  async plan({ name, set }, context) {
    const rules = set.map(normaliseRule);
    const { admin, readFrom } = await subjectOf(context, name);
    const old = (readFrom ? await getRules(admin, readFrom) : ['action=accept']).join('\n');
    if (rules.length === 0) return unchanged(old);
    noteManaged(admin, { qube: name, kind: 'firewall', name: '' }, old && `${old}\n`);
    // With no rule, all is dropped.
    if ((old || 'action=drop') === rules.join('\n')) return unchanged(`[SKIP] The firewall of ${name} is as wanted`);
    return change({ 'qvm.firewall': { old, new: rules.join('\n') } }, () => setRules(admin, name, rules), {
      would: `The firewall of ${name} would be changed`,
      done: `The firewall of ${name} was changed`,
    });
  },
});
