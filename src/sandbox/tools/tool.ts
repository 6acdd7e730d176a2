import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { machineSite } from '../../dom0/settings/site.ts';
import { type Site } from '../../engine/context/site.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { findQube, listQubes, type Qube } from '../../qubesd/qubes.ts';

export interface Invocation {
  readonly admin: AdminClient;
  readonly site: Site;
  /** What is left once the flags are taken out. */
  readonly words: readonly string[];
  readonly has: (flag: string) => boolean;
  readonly value: (flag: string) => string | undefined;
  readonly values: (flag: string) => string[];
}

/** One of dom0's commands, as the sandbox has it. */
export interface Tool {
  readonly usage: string;
  /**
   * Each is its spellings joined by `|`, the first being its name. With `=` at the end it takes a value, with `?` it may
   * take one, and with `...` it takes several.
   */
  readonly flags?: string;
  /** Flags end after this many other words. */
  readonly flagsEndAfter?: number;
  readonly run: (invocation: Invocation) => Promise<number | void>;
}

class ToolUsageError extends QctlError {}

export function misuse(message: string): never {
  throw new ToolUsageError(message);
}

export function print(lines: Iterable<string>): void {
  process.stdout.write([...lines].map((line) => `${line}\n`).join(''));
}

export function printTable(rows: readonly (readonly string[])[]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  print(
    rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    ),
  );
}

export async function needQube(admin: AdminClient, name: string | undefined): Promise<Qube> {
  return (await findQube(admin, name ?? misuse('name a qube'))) ?? misuse(`no such domain: '${name}'`);
}

export const CHOOSING = 'all exclude=';

/** The qubes named, or with --all every one but dom0 and those excluded. */
export async function chosenQubes({ admin, words, has, values }: Invocation): Promise<Qube[]> {
  if (has('all') === words.length > 0) misuse('name qubes, or give --all');
  if (!has('all')) return Promise.all(words.map((name) => needQube(admin, name)));
  return (await listQubes(admin)).filter(({ name }) => name !== 'dom0' && !values('exclude').includes(name));
}

function parse({ flags = '', flagsEndAfter = Infinity }: Tool, args: readonly string[]) {
  const known = `quiet|q verbose|v help|h ${flags}`.split(/\s+/).map((spec) => {
    const [, names = '', takes] = /^(.*?)([=?]|\.\.\.)?$/.exec(spec) ?? [];
    return { names: names.split('|'), takes };
  });
  const given = new Map<string, string[]>();
  const words: string[] = [];
  const rest = [...args];
  for (let word; (word = rest.shift()) !== undefined;) {
    if (word === '--') words.push(...rest.splice(0));
    else if (!/^--?[a-z]/i.test(word) || words.length >= flagsEndAfter) words.push(word);
    else {
      const [, spelling = '', attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? /^-(.)(.+)?$/s.exec(word) ?? [];
      const {
        names: [name = ''],
        takes,
      } =
        known.find(({ names }) => names.includes(spelling)) ?? misuse(`the sandbox does not support the flag ${word}`);
      const values = given.get(name) ?? [];
      given.set(name, values);
      if (takes === '?' && attached === undefined && rest[0]?.startsWith('-')) continue;
      if (takes) values.push(attached ?? rest.shift() ?? misuse(`${word} needs a value`));
      else if (attached !== undefined)
        rest.unshift(word.startsWith('--') ? misuse(`--${spelling} takes no value`) : `-${attached}`);
      while (takes === '...' && rest[0]?.startsWith('-') === false) values.push(...rest.splice(0, 1));
    }
  }
  return { words, given };
}

/** Resolves to the exit status: 2 for a command line that is wrong, as with Qubes' own tools. */
export async function runTool(name: string, tool: Tool, args: readonly string[]): Promise<number> {
  const usage = `usage: ${name} ${tool.usage}`;
  try {
    const { words, given } = parse(tool, args);
    if (given.has('help')) {
      print([usage]);
      return 0;
    }
    const site = machineSite(process.env);
    const values = (flag: string): string[] => given.get(flag) ?? [];
    const flags = { has: (flag: string) => given.has(flag), value: (flag: string) => values(flag).at(-1), values };
    return (await tool.run({ admin: new AdminClient(site.qubesdSocket), site, words, ...flags })) ?? 0;
  } catch (error) {
    if (!(error instanceof ToolUsageError)) throw error;
    process.stderr.write(`${usage}\n${name}: error: ${error.message}\n`);
    return 2;
  }
}
