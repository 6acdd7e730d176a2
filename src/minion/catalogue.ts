import type { Catalogue } from '../context/context.ts';

type Table<Row> = Readonly<Record<string, Row>>;

const own = <Row>(table: Table<Row> | undefined, key: string): Row | undefined =>
  table && Object.prototype.propertyIsEnumerable.call(table, key) ? table[key] : undefined;

/** Gives each member of each family its full name. It touches only the families that are asked for. */
export function catalogueOf<Definition>(families: Table<Table<Definition>>): Catalogue<Definition> {
  const namesIn = (family: string): string[] =>
    Object.keys(own(families, family) ?? {}).map((name) => `${family}.${name}`);
  return {
    get(name) {
      const dot = name.indexOf('.');
      return own(own(families, name.slice(0, dot)), name.slice(dot + 1));
    },
    names: (family) => (family === undefined ? Object.keys(families).flatMap(namesIn) : namesIn(family)),
  };
}
