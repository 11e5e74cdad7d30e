import { createHash } from 'node:crypto';

/** Text of this length that packs as badly as a key or an image does, the same on every run. */
export function noise(length: number, seed = ''): string {
  return createHash('shake256', { outputLength: length }).update(seed).digest('base64').slice(0, length);
}
