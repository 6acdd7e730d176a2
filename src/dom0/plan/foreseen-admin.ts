import { AdminClient, QubesdError } from '../../qubesd/client.ts';
import { getFeatures, getTags } from '../../qubesd/features.ts';
import { getGlobalProperties, type Property } from '../../qubesd/properties.ts';
import { listQubes } from '../../qubesd/qubes.ts';
import { propertiesOf } from '../modules/qvm/property-edits.ts';
import type { ForeseenQubes, SubjectQube } from '../modules/qvm/subject.ts';

/** The properties that follow a global one until they are set. */
const GLOBAL_DEFAULTS = Object.entries({
  template: 'default_template',
  netvm: 'default_netvm',
  default_dispvm: 'default_dispvm',
  management_dispvm: 'management_dispvm',
  guivm: 'default_guivm',
  audiovm: 'default_audiovm',
});

const lines = (items: Iterable<string>): string => [...items].map((item) => `${item}\n`).join('');
const propertyText = ({ inherited, type, value }: Property): string =>
  `default=${inherited ? 'True' : 'False'} type=${type} ${value}`;

/**
 * qubesd as it would answer after a dry run's changes, for what is read of qubes: their list, properties, tags and
 * features. So selection, tops and pillar need not know that a qube is only foreseen.
 */
export class ForeseenAdmin extends AdminClient {
  constructor(
    private readonly real: AdminClient,
    private readonly qubes: ForeseenQubes,
  ) {
    super(real.socketPath);
  }

  override async call(method: string, dest = 'dom0', arg = '', payload = ''): Promise<string> {
    const qube = this.qubes.get(dest);
    if (method === 'admin.vm.List' && (dest === 'dom0' || qube)) return this.#list(dest);
    if (qube === null) throw new QubesdError('QubesVMNotFoundError', `${dest} would be removed`);
    const answer = qube && (await this.#answer(method, qube, arg));
    return answer ?? this.real.call(method, dest, arg, payload);
  }

  async #answer(method: string, qube: SubjectQube, arg: string): Promise<string | undefined> {
    switch (method) {
      case 'admin.vm.property.GetAll': {
        const escaped = (text: string): string => text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
        return lines([...(await this.#properties(qube))].map(([key, one]) => `${key} ${escaped(propertyText(one))}`));
      }
      case 'admin.vm.property.Get': {
        const property = (await this.#properties(qube)).get(arg);
        return property && propertyText(property);
      }
      case 'admin.vm.tag.List':
        return lines(await this.#tags(qube));
      case 'admin.vm.feature.List':
        return lines((await this.#features(qube)).keys());
      case 'admin.vm.feature.Get':
      case 'admin.vm.feature.CheckWithTemplate': {
        const value = (await this.#features(qube, arg)).get(arg);
        if (value !== undefined) return value;
        const template = method.endsWith('Template') && (await this.#properties(qube)).get('template')?.value;
        if (template) return this.call(method, template, arg);
        throw new QubesdError('QubesFeatureNotFoundError', `${qube.name} has no feature ${arg}`);
      }
    }
    return undefined;
  }

  async #list(dest: string): Promise<string> {
    const real = dest === 'dom0' ? await listQubes(this.real) : [];
    const all = new Map([...real.map((qube) => [qube.name, qube] as const), ...this.qubes]);
    const listed = [...all.values()].flatMap((qube) => (qube && (dest === 'dom0' || qube.name === dest) ? [qube] : []));
    return lines(listed.map(({ name, klass, state }) => `${name} class=${klass} state=${state}`));
  }

  async #properties(qube: SubjectQube): Promise<Map<string, Property>> {
    const [properties, globals] = await Promise.all([propertiesOf(qube), getGlobalProperties(this.real)]);
    qube.edited?.forEach((property, key) => properties.set(key, property));
    const hasTemplate = qube.klass === 'AppVM' || qube.klass === 'DispVM';
    for (const [key, global] of GLOBAL_DEFAULTS) {
      const found = properties.get(key);
      const isOpen = found ? found.inherited && qube.edited?.has(key) : !qube.readFrom;
      if (!isOpen || (key === 'template' && !hasTemplate)) continue;
      const value = key === 'netvm' && qube.klass === 'TemplateVM' ? '' : (globals.get(global)?.value ?? '');
      properties.set(key, { inherited: true, type: 'vm', value });
    }
    return properties;
  }

  /** qubesd tags a new qube with its maker, and any qube with its guivm and audiovm. */
  async #tags(qube: SubjectQube): Promise<Set<string>> {
    const own = qube.tags ?? (qube.readFrom ? await getTags(this.real, qube.readFrom) : []);
    const isNew = qube.readFrom !== qube.name;
    const properties = await this.#properties(qube);
    const kinds = ['guivm', 'audiovm'].filter((kind) => isNew || qube.edited?.has(kind));
    const given = kinds.flatMap((kind) =>
      properties.get(kind)?.value ? `${kind}-${properties.get(kind)?.value}` : [],
    );
    const kept = own.filter(
      (tag) => ![...kinds, ...(isNew ? ['created-by'] : [])].some((kind) => tag.startsWith(`${kind}-`)),
    );
    return new Set([...kept, ...given, ...(isNew ? ['created-by-dom0'] : [])].sort());
  }

  async #features({ readFrom, features }: SubjectQube, only?: string): Promise<Map<string, string>> {
    const wanted = (name: string): boolean => only === undefined || name === only;
    const all = readFrom ? await getFeatures(this.real, readFrom, wanted) : new Map<string, string>();
    for (const [name, value] of features ?? []) {
      if (value === null) all.delete(name);
      else all.set(name, value);
    }
    return all;
  }
}
