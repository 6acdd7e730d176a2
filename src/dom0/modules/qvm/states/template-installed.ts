import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../../engine/context/plan.ts';
import { findQube } from '../../../../qubesd/qubes.ts';
import { adminOf, checkNewName, findSubject, foresee } from '../subject.ts';
import { installTemplate, templateInfo } from '../templates.ts';

export const templateInstalled = defineState({
  summary: 'Install a template with qvm-template, unless one of that name exists.',
  dom0Only: true,
  args: {
    fromrepo: arg.string('The repository to take it from.'),
    pool: arg.string('The storage pool to put it in. An installed template is not moved.'),
  },
  async plan({ name, ...options }, context) {
    const found = await findSubject(context, name);
    if (found?.klass === 'TemplateVM') return unchanged(`Template ${name} already installed`);
    if (found) return failed(`${name} exists, and is no template`);
    checkNewName(name);
    const admin = adminOf(context);
    foresee(context, name, { name, klass: 'TemplateVM', state: 'Halted', admin, readFrom: undefined });
    const install = async (): Promise<Outcome> => {
      const details = await installTemplate(context, name, options);
      if (!(await findQube(admin, name))) return failed(`qvm-template succeeded, but there is no template ${name}`, {});
      return { changes: { new: await templateInfo(context, name), details } };
    };
    return change({ new: name }, install, {
      would: `Template ${name} would be installed`,
      done: `Template ${name} installed`,
    });
  },
});
