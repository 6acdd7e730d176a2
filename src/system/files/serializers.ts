import { QctlError } from '../../diagnostics/diagnostic.ts';
import { truthy } from '../../render/python/compare.ts';
import { PyDict } from '../../render/python/dict.ts';
import { dumpJson, loadJson } from '../../render/python/json.ts';
import { prettyPrint } from '../../render/python/pprint.ts';
import { str } from '../../render/python/repr.ts';
import type { Value } from '../../render/python/value.ts';
import type { Source } from '../../render/source.ts';
import { dumpYaml } from '../../render/yaml/dump.ts';
import { loadYaml } from '../../render/yaml/load.ts';
import { dumpToml } from './toml.ts';

type Options = Readonly<Record<string, Value>>;

export interface Serializer {
  /** Every option that it takes, with its default. */
  defaults(unicode: boolean): Options;
  dump(data: Value, options: Options): string;
  /** Missing for a format that is only written. */
  load?(source: Source): Value;
}

const numberOf = (value: Value | undefined): number | undefined => (typeof value === 'number' ? value : undefined);

export const SERIALIZER_NAMES = ['yaml', 'json', 'python', 'configparser', 'toml'] as const;

function mappingOf(data: Value, what: string): PyDict {
  if (data instanceof PyDict) return data;
  throw new QctlError(`${what} must be a mapping, not ${str(data).slice(0, 80)}`);
}

function iniSection([name, options]: [Value, Value]): string {
  const lines = [...mappingOf(options, `the section '${str(name)}'`)].map(
    ([key, value]) => `${str(key).toLowerCase()} = ${str(value).replaceAll('\n', '\n\t')}\n`,
  );
  return `[${str(name)}]\n${lines.join('')}\n`;
}

export const SERIALIZERS: Readonly<Record<(typeof SERIALIZER_NAMES)[number], Serializer>> = {
  yaml: {
    defaults: (unicode) => ({
      default_flow_style: false,
      sort_keys: true,
      indent: null,
      width: null,
      allow_unicode: unicode,
      explicit_start: false,
    }),
    dump(data, options) {
      const text = dumpYaml(data, {
        flow: options.default_flow_style === null ? null : truthy(options.default_flow_style),
        sortKeys: truthy(options.sort_keys),
        indent: numberOf(options.indent),
        width: numberOf(options.width),
        allowUnicode: truthy(options.allow_unicode),
      });
      const isBlock =
        options.default_flow_style === false && truthy(data) && (data instanceof PyDict || Array.isArray(data));
      return truthy(options.explicit_start) ? `---${isBlock ? '\n' : ' '}${text}` : text;
    },
    load: (source) => loadYaml(source),
  },
  json: {
    defaults: () => ({ indent: 2, sort_keys: true, ensure_ascii: false, separators: [',', ': '] }),
    dump(data, { indent, sort_keys, ensure_ascii, separators }) {
      const [item = ',', key = ': '] = Array.isArray(separators) ? separators.map(str) : [];
      const spacing = typeof indent === 'string' ? indent : numberOf(indent);
      return `${dumpJson(data, { indent: spacing, sortKeys: truthy(sort_keys), ensureAscii: truthy(ensure_ascii), separators: [item, key] })}\n`;
    },
    load: (source) => (source.text.trim() ? loadJson(source) : null),
  },
  python: { defaults: () => ({}), dump: (data) => `${prettyPrint(data)}\n` },
  configparser: {
    defaults: () => ({}),
    dump: (data) => `${[...mappingOf(data, 'the dataset')].map(iniSection).join('')}\n`,
  },
  toml: { defaults: () => ({}), dump: (data) => `${dumpToml(mappingOf(data, 'the dataset'))}\n` },
};

/** Lays `serializer_opts`, a mapping or a list of them, over the defaults. */
export function serializerOptions(defaults: Options, given: Value): Options {
  const entries = [given]
    .flat()
    .flatMap((item): [Value, Value][] => (item instanceof PyDict ? [...item] : item === null ? [] : [[item, true]]));
  const unknown = entries.find(([key]) => !Object.hasOwn(defaults, str(key)));
  if (unknown) {
    throw new QctlError(`the serializer option '${str(unknown[0])}' is not supported by qctl`, {
      hint: `It takes: ${Object.keys(defaults).join(', ')}.`,
    });
  }
  return { ...defaults, ...Object.fromEntries(entries.map(([key, value]) => [str(key), value])) };
}
