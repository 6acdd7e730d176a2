import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { merge } from '../../base/merge.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { dumpJson, loadJson } from '../../base/python/json.ts';
import { prettyPrint } from '../../base/python/pprint.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { sourceOf, type Source } from '../../base/source.ts';
import { dumpYaml, type DumpOptions } from '../../language/yaml/dump.ts';
import { asConfig, CONFIG_PARSER_DEFAULTS, dumpConfig, loadConfig, mappingOf } from './config-parser.ts';
import { dumpKeyValues, loadKeyValues } from './key-values.ts';
import { dumpToml } from './toml.ts';

type Options = Readonly<Record<string, Value>>;

/** A file that is merged into. */
export interface ExistingData {
  readonly data: Value;
  /** The dataset as the file would hold it, to compare with `data`. */
  readonly asStored?: (dataset: PyDict) => Value;
  /** The whole file, with the patch merged in and every other key meaning what it did. */
  textWith(patch: PyDict, options: Options): string;
}

export interface Serializer {
  /** Every option that it takes, with its default. */
  defaults(unicode: boolean): Options;
  dump(data: Value, options: Options): string;
  /** Missing for a format that is only written. `given` is `deserializer_opts`. */
  open?(source: Source, given: Value): ExistingData | Promise<ExistingData>;
}

const numberOf = (value: Value | undefined): number | undefined => (typeof value === 'number' ? value : undefined);

export const SERIALIZER_NAMES = ['yaml', 'json', 'python', 'configparser', 'toml', 'keyvalue'] as const;

const yamlOptions = (options: Options): DumpOptions & { explicitStart: boolean } => ({
  flow: options.default_flow_style === null ? null : truthy(options.default_flow_style),
  sortKeys: truthy(options.sort_keys),
  indent: numberOf(options.indent),
  width: numberOf(options.width),
  allowUnicode: truthy(options.allow_unicode),
  explicitStart: truthy(options.explicit_start),
});

function jsonText(data: Value, { indent, sort_keys, ensure_ascii, separators }: Options): string {
  const [item = ',', key = ': '] = Array.isArray(separators) ? separators.map(str) : [];
  const spacing = typeof indent === 'string' ? indent : numberOf(indent);
  return `${dumpJson(data, { indent: spacing, sortKeys: truthy(sort_keys), ensureAscii: truthy(ensure_ascii), separators: [item, key] })}\n`;
}

/** Python's `strict=False` lets a string hold raw control characters. */
const escapeControls = (json: string): string =>
  json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/gs, (text) =>
    text.replace(/[^ -\uffff]/g, (raw) => JSON.stringify(raw).slice(1, -1)),
  );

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
      const text = dumpYaml(data, yamlOptions(options));
      const isBlock =
        options.default_flow_style === false && truthy(data) && (data instanceof PyDict || Array.isArray(data));
      return truthy(options.explicit_start) ? `---${isBlock ? '\n' : ' '}${text}` : text;
    },
    async open(source, given) {
      serializerOptions({}, given);
      const { YamlDocument } = await import('./yaml-document.ts');
      const document = new YamlDocument(source);
      return { data: document.data, textWith: (patch, options) => document.textWith(patch, yamlOptions(options)) };
    },
  },
  json: {
    defaults: () => ({ indent: 2, sort_keys: true, ensure_ascii: false, separators: [',', ': '] }),
    dump: jsonText,
    open(source, given) {
      const { strict } = serializerOptions({ strict: true }, given);
      const data = loadJson(truthy(strict) ? source : { ...source, text: escapeControls(source.text) });
      return {
        data,
        asStored: (dataset) => loadJson(sourceOf(dumpJson(dataset), 'the dataset')),
        textWith: (patch, options) => jsonText(data instanceof PyDict ? merge(data, patch) : patch, options),
      };
    },
  },
  python: { defaults: () => ({}), dump: (data) => `${prettyPrint(data)}\n` },
  configparser: {
    defaults: () => ({ delimiters: null }),
    dump: (data, options) => dumpConfig(asConfig(data), options),
    open(source, given) {
      const reading = serializerOptions(CONFIG_PARSER_DEFAULTS, given);
      const data = loadConfig(source, reading);
      return {
        data,
        asStored: (dataset) => asConfig(dataset, data),
        textWith: (patch, options) => dumpConfig(merge(data, patch), options.delimiters ? options : reading),
      };
    },
  },
  toml: { defaults: () => ({}), dump: (data) => `${dumpToml(mappingOf(data, 'the dataset'))}\n` },
  keyvalue: {
    defaults: () => ({ line_ending: '\n', quoting: null, separator: '=' }),
    dump: dumpKeyValues,
    open(source, given) {
      const data = loadKeyValues(source, serializerOptions({ quoting: null, separator: '=' }, given));
      return {
        data,
        asStored: (dataset) => new PyDict([...dataset].map(([key, value]) => [str(key), str(value)])),
        textWith: (patch, options) => dumpKeyValues(merge(data, patch), options),
      };
    },
  },
};

/** Lays `serializer_opts` or `deserializer_opts`, a mapping or a list of them, over the defaults. */
export function serializerOptions(defaults: Options, given: Value): Options {
  const entries = [given]
    .flat()
    .flatMap((item): [Value, Value][] => (item instanceof PyDict ? [...item] : item === null ? [] : [[item, true]]));
  const unknown = entries.find(([key]) => !Object.hasOwn(defaults, str(key)));
  if (unknown) {
    throw new QctlError(`the serializer option '${str(unknown[0])}' is not supported by qctl`, {
      hint: `It takes: ${Object.keys(defaults).join(', ') || 'none'}.`,
    });
  }
  return { ...defaults, ...Object.fromEntries(entries.map(([key, value]) => [str(key), value])) };
}
