import { schema } from '../../base/untrusted.ts';
import { MAX_FOLDER_ENTRIES, MAX_TEXT_LENGTH } from './limits.ts';

const MAX_NAMES = 65_536;

const { integer, list, number, object, oneOf, optional, string } = schema;
const text = string(MAX_TEXT_LENGTH);
const whole = integer();
const absolutePath = string(MAX_TEXT_LENGTH, /^\//);

/** All that an agent may send. */
export const MESSAGE = schema.tagged({
  heartbeat: object({}),
  output: object({ id: whole, stream: oneOf('stdout', 'stderr') }),
  answer: object({ id: whole, value: schema.later }),
  error: object({ id: whole, code: optional(string(32, /^E[A-Z\d]+$/)), reason: string(2000) }),
});

const fileInfo = {
  kind: oneOf('file', 'directory', 'link', 'other'),
  mode: integer(0, 0o7777),
  uid: whole,
  gid: whole,
  size: whole,
  atime: number,
  mtime: number,
  ctime: number,
  linkTarget: optional(text),
};

const nothing = optional(oneOf(null));

/** The agent's operations, each with the shape of its answer. */
export const ANSWERS = {
  facts: object({
    hostname: text,
    kernel: object({ name: text, release: text, version: text }),
    machine: text,
    cpus: whole,
    uid: whole,
    gid: whole,
    umask: integer(0, 0o777),
    environment: schema.record(text, MAX_NAMES),
  }),
  stat: optional(object(fileInfo)),
  /** A `stat` whose body may be the file. */
  peek: optional(object(fileInfo)),
  list: list(object({ ...fileInfo, name: string(1024, /^(?!\.\.?$)[^/\0]+$/) }), MAX_FOLDER_ENTRIES),
  realpath: absolutePath,
  read: nothing,
  hash: string(128, /^[\da-f]{32,}$/),
  write: nothing,
  append: nothing,
  copy: nothing,
  begin: nothing,
  add: nothing,
  commit: nothing,
  close: nothing,
  mkdir: nothing,
  link: nothing,
  rename: nothing,
  remove: nothing,
  attributes: nothing,
  temporary: absolutePath,
  download: nothing,
  run: object({ pid: whole, status: integer(-255, 255), ended: optional(oneOf('timeout', 'flood')) }),
  /** These serve a tree's Python, whose lines come as output and are checked in `from-python`. */
  start: whole,
  exchange: nothing,
  end: nothing,
  user: optional(
    object({ name: text, uid: whole, gid: whole, gecos: text, home: text, shell: text, groups: list(text, MAX_NAMES) }),
  ),
  group: optional(object({ name: text, gid: whole, members: list(text, MAX_NAMES) })),
};

export type Operation = keyof typeof ANSWERS;

/** These may rightly take any time. The agent gives each a thread, and serves the others in order. */
export const SLOW: readonly Operation[] = ['run', 'exchange', 'end', 'download', 'hash', 'copy', 'commit', 'remove'];
