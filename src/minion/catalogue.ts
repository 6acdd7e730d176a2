import type { Catalogue, Context } from '../engine/context/context.ts';
import { functionFamilies } from '../modules/function-families.ts';
import { stateFamilies } from '../modules/state-families.ts';

type NamedRows<Row> = Readonly<Record<string, Row>>;

export type Catalogues = Pick<Context, 'states' | 'functions'>;

const own = <Row>(table: NamedRows<Row> | undefined, key: string): Row | undefined =>
  table && Object.prototype.propertyIsEnumerable.call(table, key) ? table[key] : undefined;

/** Gives each member of each family its full name. It touches only the families that are asked for. */
export function catalogueOf<Definition>(...tables: NamedRows<NamedRows<Definition>>[]): Catalogue<Definition> {
  const namesIn = (family: string): string[] =>
    tables.flatMap((table) => Object.keys(own(table, family) ?? {}).map((name) => `${family}.${name}`));
  return {
    get(name) {
      const dot = name.indexOf('.');
      return tables.map((table) => own(own(table, name.slice(0, dot)), name.slice(dot + 1))).find(Boolean);
    },
    names: (family) =>
      family === undefined ? [...new Set(tables.flatMap(Object.keys))].flatMap(namesIn) : namesIn(family),
  };
}

function whyNotInQube(name: string): string | undefined {
  if (!/^(qvm\.|top\.(enable|disable)$)/.test(name)) return undefined;
  return "It runs only in dom0, not in a qube. Assign it to dom0 in the top file, or put it inside {% if grains['id'] == 'dom0' %}.";
}

/** The built-in states and functions of a qube. dom0 has more. */
export const qubeCatalogues: Catalogues = {
  states: { ...catalogueOf(stateFamilies), whyMissing: whyNotInQube },
  functions: { ...catalogueOf(functionFamilies), whyMissing: whyNotInQube },
};
