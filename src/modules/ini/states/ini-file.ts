import { bareLinesOf, joinLines } from '../../../system/files/lines.ts';

/** An option, or with no key any other line. */
interface Item {
  key?: string;
  /** All that stands before an option's value: its indentation, its key and the separator. */
  head: string;
  value: string;
}

interface Section {
  /** Empty for what comes before the first heading. */
  readonly name: string;
  /** The heading comes first. */
  items: Item[];
}

const marginOf = (line: string): string => /^\s*/.exec(line)![0];
const indentOf = (line: string): number => marginOf(line).replaceAll('\t', '    ').length;
const plain = (line: string): Item => ({ head: '', value: line });
const isOption = ({ key }: Item): boolean => key !== undefined;
const isBlank = (item: Item): boolean => !isOption(item) && !item.value.trim();

/** An INI file, in which every line stays as it is written unless it is set or removed. */
export class IniFile {
  #sections: Section[] = [{ name: '', items: [] }];

  /** A new option is spaced like those of the file, unless `noSpaces` is set. */
  constructor(
    text: string,
    private readonly separator: string,
    private readonly noSpaces = false,
  ) {
    for (const line of bareLinesOf(text)) {
      const heading = /^\s*\[(.+?)\]\s*(?:[#;].*)?$/.exec(line)?.[1];
      const { items } = this.#sections.at(-1)!;
      const previous = items.at(-1);
      if (heading !== undefined) this.#sections.push({ name: heading, items: [plain(line)] });
      else if (/^\s*([#;]|$)/.test(line)) items.push(plain(line));
      else if (previous && this.#continues(previous, line)) previous.value += `\n${line}`;
      else items.push(this.#option(line) ?? plain(line));
    }
  }

  /** Where options are indented, as in git's and Samba's files, one that is indented further is still its own. */
  #continues(previous: Item, line: string): boolean {
    const indent = indentOf(previous.head);
    return isOption(previous) && indentOf(line) > indent && !(indent > 0 && previous.value && this.#option(line));
  }

  #option(line: string): Item | undefined {
    const at = line.indexOf(this.separator, marginOf(line).length + 1);
    if (at < 0) return undefined;
    const value = line.slice(at + this.separator.length).trimStart();
    return { key: line.slice(0, at).trim(), head: line.slice(0, line.length - value.length), value };
  }

  #named(name: string): Section[] {
    return this.#sections.filter((section) => section.name === name);
  }

  /** The options of a section; nothing if there is no such section. */
  options(section: string): Map<string, string> | undefined {
    const named = this.#named(section);
    const options = named.flatMap(({ items }) => items).filter(isOption);
    return named.length > 0 ? new Map(options.map(({ key, value }) => [key!, value.trimEnd()])) : undefined;
  }

  addSection(name: string): void {
    if (this.#named(name).length > 0) return;
    const { items } = this.#sections.at(-1)!;
    if (items.length > 0 && !isBlank(items.at(-1)!)) items.push(plain(''));
    this.#sections.push({ name, items: [plain(`[${name}]`)] });
  }

  removeSection(name: string): void {
    this.#sections = this.#sections.filter((section) => section.name !== name);
  }

  /** The start of a new option's line. Another indentation than its neighbour's could make one part of the other. */
  #headFor(key: string, neighbour: Item | undefined): string {
    const model = neighbour ?? this.#sections.flatMap(({ items }) => items).findLast(isOption);
    const spaced = !this.noSpaces && model?.head.trimStart() !== `${model?.key}${this.separator}`;
    return (
      marginOf(model?.head ?? '') + key + (spaced && this.separator.trim() ? ` ${this.separator} ` : this.separator)
    );
  }

  /** A new option takes the place of a comment that holds its key, if there is one. */
  set(section: string, key: string, value: string): void {
    this.addSection(section);
    const all = this.#named(section).flatMap(({ items }) => items);
    const present = all.findLast((item) => item.key === key);
    if (present) {
      if (!present.value && present.head.endsWith(` ${this.separator}`)) present.head += ' ';
      present.value = value;
      return;
    }
    const option = { key, head: this.#headFor(key, all.findLast(isOption)), value };
    const comment = all.find(
      (item) =>
        !isOption(item) && item.value.startsWith('#') && this.#option(item.value.replace(/^#+/, ''))?.key === key,
    );
    const { items } = this.#named(section).at(-1)!;
    if (comment) Object.assign(comment, option);
    else items.splice(items.findLastIndex((item) => !isBlank(item)) + 1, 0, option);
  }

  remove(section: string, key: string): void {
    for (const one of this.#named(section)) one.items = one.items.filter((item) => item.key !== key);
  }

  toString(): string {
    return joinLines(this.#sections.flatMap(({ items }) => items.map(({ head, value }) => head + value)));
  }
}
