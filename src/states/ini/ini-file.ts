import { bareLinesOf, joinLines } from '../../system/files/lines.ts';

/** An option, or with no key a line that is kept as it is. */
interface Item {
  key?: string;
  value: string;
}

interface Section {
  /** Empty for what comes before the first heading. */
  readonly name: string;
  items: Item[];
}

const indentOf = (line: string): number => /^\s*/.exec(line)![0].replaceAll('\t', '    ').length;

/** An INI file, written back in Salt's layout. Comments, unknown lines and repeated keys are kept. */
export class IniFile {
  #sections: Section[] = [{ name: '', items: [] }];

  constructor(
    text: string,
    private readonly separator: string,
  ) {
    let indent = 0;
    for (const line of bareLinesOf(text)) {
      const heading = /^\s*\[(.+)\]\s*$/.exec(line)?.[1];
      const { items } = this.#sections.at(-1)!;
      const previous = items.at(-1);
      if (heading !== undefined) this.#sections.push({ name: heading, items: [] });
      else if (/^\s*([#;]|$)/.test(line)) items.push({ value: line });
      else if (previous?.key !== undefined && indentOf(line) > indent) previous.value += `\n${line}`;
      else {
        items.push(this.#option(line) ?? { value: line });
        indent = indentOf(line);
      }
    }
    for (const { items } of this.#sections) {
      while (items[0] && !items[0].key && !items[0].value.trim()) items.shift();
      while (items.at(-1)?.key === undefined && items.at(-1)?.value.trim() === '') items.pop();
    }
  }

  #option(line: string): Item | undefined {
    const text = line.trimStart();
    const at = text.indexOf(this.separator, 1);
    return at < 0
      ? undefined
      : { key: text.slice(0, at).trimEnd(), value: text.slice(at + this.separator.length).trimStart() };
  }

  #named(name: string): Section[] {
    return this.#sections.filter((section) => section.name === name);
  }

  /** The options of a section; nothing if there is no such section. */
  options(section: string): Map<string, string> | undefined {
    const named = this.#named(section);
    const items = named.flatMap(({ items }) => items);
    return named.length > 0
      ? new Map(items.flatMap(({ key, value }) => (key === undefined ? [] : [[key, value]])))
      : undefined;
  }

  addSection(name: string): void {
    if (this.#named(name).length === 0) this.#sections.push({ name, items: [] });
  }

  removeSection(name: string): void {
    this.#sections = this.#sections.filter((section) => section.name !== name);
  }

  /** A new option takes the place of a comment that holds its key, if there is one. */
  set(section: string, key: string, value: string): void {
    this.addSection(section);
    const items = this.#named(section).flatMap(({ items }) => items);
    const isCommentedOut = (item: Item): boolean =>
      item.key === undefined && item.value.startsWith('#') && this.#option(item.value.replace(/^#+/, ''))?.key === key;
    const item = items.findLast((one) => one.key === key) ?? items.find(isCommentedOut);
    if (item) Object.assign(item, { key, value });
    else this.#named(section).at(-1)?.items.push({ key, value });
  }

  remove(section: string, key: string): void {
    for (const one of this.#named(section)) one.items = one.items.filter((item) => item.key !== key);
  }

  toString(): string {
    const between = this.separator === ' ' ? ' ' : ` ${this.separator} `;
    const blocks = this.#sections.map(({ name, items }) =>
      joinLines([
        ...(name ? [`[${name}]`] : []),
        ...items.map(({ key, value }) => (key === undefined ? value : key + between + value)),
      ]),
    );
    return blocks.filter(Boolean).join('\n');
  }
}
