import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from './refusal';

/** Just under the longest string that Node can hold. */
const MOST_MEGABYTES = 500;

/** The JSON in a file, or with `-` on standard input. A byte order mark decides the encoding. */
export async function readJson(path: string): Promise<unknown> {
  const name = path === '-' ? 'Standard input' : path;
  const text = legacyHookDecode(await buffer(chunksOf(path, name)));
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw new Refusal(`${name} ${whatItIs(text)}. Pass the output of \`terraform show -json\`, and nothing else.`);
  }
}

async function* chunksOf(path: string, name: string): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MOST_MEGABYTES * 1e6) {
        throw new Error(`it is larger than the limit of ${MOST_MEGABYTES} MB`);
      }
      yield chunk;
    }
  } catch (error) {
    throw new Refusal(`${name} cannot be read: ${(error as Error).message}.`);
  }
}

function whatItIs(text: string): string {
  if (text.trim() === '') {
    return 'is empty';
  }
  if (text.startsWith('PK')) {
    return "is a plan in Terraform's binary form";
  }
  return text.trimStart().startsWith('{') ? 'is cut short, or is not one JSON document' : 'is not JSON';
}
