import { defineState } from '../../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../../engine/context/plan.ts';
import { flagsArg } from '../args.ts';
import { findSubject, subjectOf } from '../subject.ts';

const args = { flags: flagsArg({ template: 'only a template counts.' }) };

function existence(summary: string, wanted: boolean): ReturnType<typeof defineState<typeof args>> {
  return defineState({
    summary,
    dom0Only: true,
    args,
    async plan({ name, flags }, context) {
      const onlyTemplates = flags.read(context).has('template');
      const qube = await findSubject(context, name);
      const found = qube !== undefined && (!onlyTemplates || qube.klass === 'TemplateVM');
      const comment = `${onlyTemplates ? 'The template' : 'The qube'} ${name} ${found ? 'exists' : 'does not exist'}`;
      return found === wanted ? unchanged(comment) : failed(comment);
    },
  });
}

export const exists = existence('Fail unless the qube exists.', true);

export const missing = existence('Fail if the qube exists.', false);

export const running = defineState({
  summary: 'Fail unless the qube is running. It starts nothing.',
  dom0Only: true,
  args: {},
  async plan({ name }, context) {
    const { state } = await subjectOf(context, name);
    return state === 'Running'
      ? unchanged(`${name} is running`)
      : failed(`${name} is ${state}; qvm.start would start it`);
  },
});

export const halted = defineState({
  summary: 'Say whether the qube is halted. As in Qubes, it always passes and stops nothing.',
  dom0Only: true,
  args: {},
  async plan({ name }, context) {
    const state = (await findSubject(context, name))?.state ?? 'missing';
    return unchanged(`[SKIP] ${name} is ${state}`);
  },
});
