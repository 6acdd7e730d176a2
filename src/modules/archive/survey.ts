import path from 'node:path';
import type { Host } from '../../engine/host/host.ts';
import { walk } from '../../system/files/walk.ts';
import type { ArchiveLayout } from './layout.ts';

export interface ExtractionStatus {
  readonly complete: boolean;
  /** Paths that exist as something else than in the archive. A link in the place of a folder is one. */
  readonly wrongType: readonly string[];
}

/** Compares the destination with the archive's names and types. It follows no link. */
export async function survey(host: Host, folder: string, { places }: ArchiveLayout): Promise<ExtractionStatus> {
  const wantedAt = (file: string): string | undefined => places.get(path.relative(folder, file))?.kind;
  const entries = await walk(
    host,
    folder,
    (entry) => entry.kind === 'directory' && wantedAt(entry.path) === 'directory',
  );
  const known = entries.filter((entry) => wantedAt(entry.path));
  const wrongType = known.filter((entry) => entry.kind !== wantedAt(entry.path)).map((entry) => entry.path);
  return { complete: known.length === places.size && wrongType.length === 0, wrongType };
}
