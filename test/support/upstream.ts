import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Upstream's own files, which CI has beside the checkout. They are other people's work, and are not committed. */
export const UPSTREAM_FOLDER = '../shared/upstream';

/** The path of one of them, if it is there. */
export function upstreamFile(name: string): string | undefined {
  const path = join(__dirname, '../..', UPSTREAM_FOLDER, name);
  return existsSync(path) ? path : undefined;
}
