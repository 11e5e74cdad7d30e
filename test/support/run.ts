import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end without blocking the servers of this process. */
export async function run(file: string, args: string[], options: SpawnOptions & { input?: string }): Promise<Outcome> {
  const child = spawn(file, args, { ...options, stdio: [options.input ? 'pipe' : 'ignore', 'pipe', 'pipe'] });
  child.stdin?.end(options.input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout!), text(child.stderr!), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** What a program prints. Throws when it fails. */
export async function output(...call: Parameters<typeof run>): Promise<string> {
  const { code, stdout, stderr } = await run(...call);
  if (code !== 0) throw new Error(`${call[0]} ${call[1].join(' ')} failed:\n${stderr}${stdout}`);
  return stdout;
}

/** The line with which a server says where it listens. */
export async function firstLine(stream: Readable, server: string): Promise<string> {
  const { value } = await createInterface(stream)[Symbol.asyncIterator]().next();
  if (!value) throw new Error(`${server} did not start`);
  return value;
}
