import { spareIdOf } from '../../protocol/spare-name.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getProperties } from '../../qubesd/properties.ts';
import { listQubes, type Qube } from '../../qubesd/qubes.ts';

/** The properties that scheduling needs. A qube that is not set is `undefined`. */
export interface Links {
  readonly label: string;
  readonly template: string | undefined;
  readonly netvm: string | undefined;
  readonly managementDispvm: string | undefined;
  readonly providesNetwork: boolean;
  readonly isDisposableTemplate: boolean;
  /** It is deleted when it halts. */
  readonly isTemporary: boolean;
}

/** The fleet as it was before any qube was dispatched. A qube's properties are read once, and only if needed. */
export class Inventory {
  readonly #links = new Map<string, Promise<Links>>();

  private constructor(
    readonly admin: AdminClient,
    readonly qubes: ReadonlyMap<string, Qube>,
    private readonly reader: AdminClient,
  ) {}

  /** The spare of another run's rebuild is no part of the fleet. */
  static async read(admin: AdminClient, reader = admin): Promise<Inventory> {
    const qubes = (await listQubes(reader)).filter(({ name }) => !spareIdOf(name));
    return new Inventory(admin, new Map(qubes.map((qube) => [qube.name, qube])), reader);
  }

  links(name: string): Promise<Links> {
    const known = this.#links.get(name);
    if (known) return known;
    const links = this.readLinks(name);
    this.#links.set(name, links);
    // Cleaning up must not stumble over a fault that has passed.
    links.catch(() => this.#links.delete(name));
    return links;
  }

  /** The qubes reached by following one property from qube to qube, nearest first. */
  async chain(name: string, link: 'template' | 'netvm'): Promise<string[]> {
    const chain: string[] = [];
    for (
      let next = (await this.links(name))[link];
      next && !chain.includes(next);
      next = (await this.links(next))[link]
    ) {
      chain.push(next);
    }
    return chain;
  }

  private async readLinks(name: string): Promise<Links> {
    const properties = await getProperties(this.reader, name);
    const text = (property: string): string | undefined => properties.get(property)?.value || undefined;
    return {
      label: text('label') ?? '',
      template: text('template'),
      netvm: text('netvm'),
      managementDispvm: text('management_dispvm'),
      providesNetwork: text('provides_network') === 'True',
      isDisposableTemplate: text('template_for_dispvms') === 'True',
      isTemporary: text('auto_cleanup') === 'True',
    };
  }
}
