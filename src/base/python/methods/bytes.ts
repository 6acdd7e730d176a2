import { decode } from '../codecs.ts';
import { optional, plain, takes, text, type Builtin, type Table, type WaitingMethod } from '../signature.ts';
import { PyTuple, type Value } from '../value.ts';
import { TEXT_METHODS } from './str.ts';

const LIKE_STR =
  'count endswith find index join lstrip partition replace rfind rsplit rstrip split splitlines startswith strip';

function mapLeaves(value: Value, change: (leaf: Value) => Value): Value {
  if (Array.isArray(value)) return value.map(change);
  return value instanceof PyTuple ? new PyTuple(value.items.map(change)) : change(value);
}

const latin1 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('latin1');
const asText = (value: Value): Value => (value instanceof Uint8Array ? latin1(value) : value);
const asBytes = (value: Value): Value => (typeof value === 'string' ? Buffer.from(value, 'latin1') : value);

/** A method of str, run on one character for each byte. */
function likeStr(name: string): Builtin<Uint8Array> {
  return (self, args, keywords) => {
    const texts = args.map((arg) => mapLeaves(arg, asText));
    return mapLeaves(TEXT_METHODS[name]!(latin1(self), texts, keywords), asBytes);
  };
}

export const BYTES_METHODS: Table<WaitingMethod<Uint8Array>> = {
  ...Object.fromEntries(LIKE_STR.split(' ').map((name) => [name, likeStr(name)])),
  lower: plain((self) => self.map((byte) => (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte))),
  upper: plain((self) => self.map((byte) => (byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte))),
  decode: takes({ encoding: optional(text), errors: optional(text) }, (self, how) =>
    decode(self, how.encoding, how.errors),
  ),
  hex: takes({ sep: optional(text) }, (self, { sep }) =>
    (Buffer.from(self).toString('hex').match(/../g) ?? []).join(sep ?? ''),
  ),
};
