import { truthy } from '../../../base/python/compare.ts';
import { dumpJson, loadJson } from '../../../base/python/json.ts';
import { sourceOf } from '../../../base/source.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { dumpYaml } from '../../../language/yaml/dump.ts';
import { loadYaml } from '../../../language/yaml/load.ts';

const serializer = arg.choice(['yaml', 'json'], 'The format.').required();

export const serialize = defineFunction({
  effect: 'reads',
  summary: 'Write a value as YAML or JSON text.',
  args: {
    serializer,
    obj: arg.value('The value.').required(),
    indent: arg.integer('Spaces for each level.'),
    sort_keys: arg.boolean('Sort the keys. YAML does so unless told otherwise, and JSON does not.'),
    default_flow_style: arg.value('For YAML: write collections inline. With None, only the innermost.').default(null),
    width: arg.integer('For YAML: where long lines are folded.'),
    allow_unicode: arg.flag('For YAML: leave characters beyond ASCII unescaped.'),
    ensure_ascii: arg.flag('For JSON: escape characters beyond ASCII.'),
    separators: arg.strings('For JSON: what comes after an item, and what after a key.'),
  },
  positional: 2,
  run({ obj, indent, sort_keys: sortKeys, width, default_flow_style: style, ...args }) {
    if (args.serializer === 'json') {
      const [item, key] = args.separators ?? [];
      const separators = item === undefined || key === undefined ? undefined : ([item, key] as const);
      return dumpJson(obj, { indent, sortKeys, ensureAscii: args.ensure_ascii, separators });
    }
    const flow = style === null ? null : truthy(style);
    return dumpYaml(obj, { flow, indent, sortKeys, width, allowUnicode: args.allow_unicode }).slice(0, -1);
  },
});

export const deserialize = defineFunction({
  effect: 'reads',
  summary: 'Read YAML or JSON text.',
  args: { serializer, stream_or_string: arg.string('The text.').required() },
  run: (args) => (args.serializer === 'json' ? loadJson : loadYaml)(sourceOf(args.stream_or_string, '<string>')),
});
