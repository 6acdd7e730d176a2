import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { equals, truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { isGlob } from '../../base/python/fnmatch.ts';
import { str, typeName } from '../../base/python/repr.ts';
import type { Context } from '../context/context.ts';
import { parseSaltUrl } from '../fileserver/address.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { missingSls } from '../sls/missing.ts';
import { findSls, matchSls } from '../sls/names.ts';
import { renderData } from '../sls/render.ts';
import type { TopSection } from './entries.ts';
import { withoutTopsList } from './stock-probe.ts';

export interface TopFile {
  readonly file: ServedFile;
  readonly sections: readonly TopSection[];
}

/** What `top.get_top` has returned in this run. */
export const mergedByTopd = (): PyDict[] => [];

export const warnIn = ({ emit }: Context, diagnostic: Diagnostic): void => emit({ type: 'warning', diagnostic });

/** The `top.sls` of an environment, or whatever the setting `state_top` names. */
export function findTop({ settings, files }: Context, saltenv: string): Promise<ServedFile | undefined> {
  const name = settings.string('state_top') ?? 'top.sls';
  return files.find(saltenv, parseSaltUrl(name, saltenv)?.path ?? name.replace(/^\/+/, ''));
}

async function renderTop(context: Context, file: ServedFile): Promise<PyDict> {
  const host = context.dom0 ? context.host : withoutTopsList(context.host);
  const data = await renderData({ ...context, host, saltenv: file.saltenv }, file);
  if (!truthy(data)) return new PyDict();
  if (!(data instanceof PyDict)) {
    const hint = "A top file starts with an environment, such as 'base:'.";
    throw new QctlError(`a top file must be a mapping, not a ${typeName(data)}`, {
      location: { file: file.source },
      hint,
    });
  }
  // Qubes' top.sls only prints what top.get_top merged. The original still knows the .top file of each entry.
  return context.memo.of(mergedByTopd).findLast((merged) => equals(merged, data)) ?? data;
}

function topFileOf(file: ServedFile, data: PyDict): TopFile {
  const sections = [...data].filter(([key]) => key !== 'include');
  return {
    file,
    sections: sections.map(([key, targets]) => {
      return { saltenv: str(key), file, location: data.originOf(key) ?? { file: file.source }, targets };
    }),
  };
}

/** A top file, then the files that it includes. As in Salt, their own includes are not followed. */
export async function readTop(context: Context, file: ServedFile): Promise<TopFile[]> {
  const { saltenv } = file;
  const data = await renderTop(context, file);
  const location = data.originOf('include');
  const tops = [topFileOf(file, data)];
  const done = new Set<string>();
  for (const pattern of [data.get('include') ?? []].flat().map(str)) {
    for (const sls of await matchSls(context, saltenv, pattern)) {
      if (done.has(sls)) continue;
      done.add(sls);
      const included = await findSls(context, saltenv, sls);
      if (!included) {
        if (!isGlob(sls)) warnIn(context, await missingSls(context, { saltenv, sls, location }));
        continue;
      }
      const more = await renderTop(context, included);
      if (more.has('include')) {
        const message = `this include is ignored, because ${file.source} includes this file itself`;
        warnIn(context, { message, location: more.originOf('include'), hint: `Move it to ${file.source}.` });
      }
      tops.push(topFileOf(included, more));
    }
  }
  return tops;
}
