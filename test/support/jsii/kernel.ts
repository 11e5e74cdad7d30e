// The jsii kernel in a process of its own, started and spoken to as Python's runtime does.
import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';

export class Kernel {
  /** Answers the kernel's call of a member that the host implements. */
  public onCallback: (callback: any) => unknown = () => undefined;
  private readonly requests: number;
  private readonly responses: number;
  private readonly chunk = Buffer.alloc(1 << 16);

  public constructor(folder: string) {
    // Node can wait for a named pipe without returning to its event loop, as a constructor must.
    const [input, output] = ['requests', 'responses'].map((name) => join(folder, name));
    execFileSync('mkfifo', [input, output]);
    const stdio = [input, output].map((pipe) => openSync(pipe, constants.O_RDWR));
    this.requests = openSync(input, 'w');
    this.responses = openSync(output, 'r');
    spawn(process.execPath, [require.resolve('@jsii/runtime/webpack/bin/jsii-runtime.js')], {
      stdio: [...stdio, 'inherit'],
      env: {
        TMPDIR: folder,
        JSII_RUNTIME_PACKAGE_CACHE_ROOT: join(folder, 'cache'),
        JSII_SILENCE_WARNING_UNTESTED_NODE_VERSION: '1',
      },
    }).unref();
    stdio.forEach((pipe) => closeSync(pipe));
    this.read();
  }

  public request(message: object): any {
    writeSync(this.requests, `${JSON.stringify(message)}\n`);
    const { ok, error, callback } = this.read();
    if (error) throw new Error(error);
    if (!callback) return ok;
    let outcome: object;
    try {
      outcome = { result: this.onCallback(callback) };
    } catch (failure) {
      outcome = { err: String(failure) };
    }
    return this.request({ complete: { cbid: callback.cbid, ...outcome } });
  }

  /** Returns once the kernel has removed its files. */
  public stop(): void {
    writeSync(this.requests, '{"exit":0}\n');
    closeSync(this.requests);
    while (readSync(this.responses, this.chunk) > 0);
    closeSync(this.responses);
  }

  private read(): any {
    const chunks: Buffer[] = [];
    do {
      const length = readSync(this.responses, this.chunk);
      if (length === 0) throw new Error('The kernel has ended.');
      chunks.push(Buffer.from(this.chunk.subarray(0, length)));
    } while (chunks.at(-1)!.at(-1) !== '\n'.charCodeAt(0));
    return JSON.parse(Buffer.concat(chunks).toString());
  }
}
