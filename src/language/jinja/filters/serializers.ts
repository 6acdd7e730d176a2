import { PyDict } from '../../../base/python/dict.ts';
import { unpack } from '../../../base/python/iterate.ts';
import { dumpJson, loadJson } from '../../../base/python/json.ts';
import { prettyPrint } from '../../../base/python/pprint.ts';
import { str } from '../../../base/python/repr.ts';
import {
  anything,
  asDict,
  flag,
  integer,
  optional,
  plain,
  takes,
  text,
  withDefault,
  wrongType,
  type Parameter,
  type Table,
} from '../../../base/python/signature.ts';
import { strip } from '../../../base/python/strings.ts';
import { PyFloat, type Value } from '../../../base/python/value.ts';
import type { Source } from '../../../base/source.ts';
import { dumpYaml } from '../../yaml/dump.ts';
import { loadYaml } from '../../yaml/load.ts';
import type { CallSite } from '../lookup.ts';
import { Output } from '../output.ts';
import { Module } from '../templates.ts';
import { Undefined } from '../undefined.ts';
import { safeWhereEscaped } from './html.ts';
import type { Filter } from './index.ts';
import { toXml } from './xml.ts';

const indent: Parameter<number | string | undefined> = optional((value, name) =>
  typeof value === 'string' ? value : integer(value, name),
);

/** The text to load, with the way back to where it was written, for errors and for the origins of keys. */
function tracedText(value: Value, site: CallSite): Source {
  if (value instanceof Module) return value.output;
  const place = { text: '', locate: () => site.location };
  const source = new Output(place);
  source.writeValue(
    value instanceof Uint8Array ? Buffer.from(value).toString() : text(value),
    place,
    0,
    site.frame.render.lastRendered,
  );
  return source;
}

/** A copy with null for what is undefined. What is shared stays so, to be written with an anchor. */
function withoutUndefined(value: Value, site: CallSite, copies = new Map<Value, Value>()): Value {
  if (value instanceof Undefined) {
    site.tolerate(value, 'it is written as null');
    return null;
  }
  const clean = (item: Value): Value => withoutUndefined(item, site, copies);
  if (copies.has(value)) return copies.get(value)!;
  if (Array.isArray(value)) copies.set(value, value.map(clean));
  else if (value instanceof PyDict) {
    const copy = value.copy();
    value.forEach((item, key) => copy.set(key, clean(item)));
    copies.set(value, copy);
  }
  return copies.get(value) ?? value;
}

function toYaml(given: Value, flowStyle: Value, site: CallSite): Value {
  const value = withoutUndefined(given, site);
  if (given instanceof Undefined) return 'NULL';
  const flow = flowStyle === null ? null : flag(flowStyle);
  return safeWhereEscaped(strip(dumpYaml(value, { flow, sortKeys: 'unless ordered', allowUnicode: true })), site);
}

/** A NUL in front makes the YAML writer choose double quotes. */
function doubleQuoted(value: Value): string {
  return strip(dumpYaml(`\0${str(value)}`, { width: Infinity })).replace('\\0', '');
}

function yamlScalar(value: Value): string {
  if (typeof value === 'string') return doubleQuoted(value);
  if (value !== null && typeof value === 'object' && !(value instanceof PyFloat))
    throw wrongType(value, 'a string, a number, a bool or None');
  return strip(dumpYaml(value));
}

const tojson: Filter = takes(
  { indent, sort_keys: flag, ensure_ascii: withDefault(flag, true), separators: optional(anything) },
  (value, args) => {
    const [item, key] =
      args.separators === undefined ? [] : unpack(args.separators, 2).map((separator) => text(separator));
    const separators = item === undefined || key === undefined ? undefined : ([item, key] as const);
    const json = dumpJson(value, {
      indent: args.indent,
      sortKeys: args.sort_keys,
      ensureAscii: args.ensure_ascii,
      separators,
    });
    return json.replace(/[<>&']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  },
);

export const SERIALIZER_FILTERS: Table<Filter> = {
  dict_to_sls_yaml_params: takes({ flow_style: withDefault(anything, false) }, (value, args, site) =>
    toYaml(
      Array.from(asDict(value), (entry) => new PyDict([entry])),
      args.flow_style,
      site,
    ),
  ),
  json: takes({ sort_keys: withDefault(flag, true), indent }, (value, args, site) =>
    safeWhereEscaped(dumpJson(value, { sortKeys: args.sort_keys, indent: args.indent, ensureAscii: false }), site),
  ),
  load_json: plain((value, site) => loadJson(tracedText(value, site))),
  load_text: plain((value) => (value instanceof Module ? value.str() : value)),
  load_yaml: plain((value, site) => loadYaml(tracedText(value, site))),
  pprint: plain(prettyPrint),
  python: plain((value, site) => safeWhereEscaped(prettyPrint(value), site)),
  tojson,
  xml: plain((value, site) => safeWhereEscaped(toXml(value), site)),
  yaml: takes({ flow_style: withDefault(anything, true) }, (value, args, site) => toYaml(value, args.flow_style, site)),
  yaml_dquote: plain(doubleQuoted),
  yaml_encode: plain(yamlScalar),
  yaml_squote: plain((value) => `'${str(value).replaceAll("'", "''").replace(/\n+/g, '\n$&')}'`),
};
