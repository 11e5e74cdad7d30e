import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../aws/protocol';

const START_TIMEOUT_MS = 180_000;

/** A server program that runs until it is stopped. */
export class Daemon {
  private readonly child: ChildProcess;
  readonly ended: Promise<unknown>;
  private log = '';

  constructor(file: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    this.child = spawn(file, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.child.stderr!.on('data', (chunk) => (this.log = (this.log + chunk).slice(-4000)));
    this.ended = once(this.child, 'close');
  }

  /** Waits until the probe no longer throws. If the program ends or never answers, stops it and throws its log. */
  async until(probe: () => Promise<unknown>): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (this.child.exitCode === null && !this.child.killed && Date.now() < deadline) {
      try {
        await probe();
        return;
      } catch {
        await sleep(200);
      }
    }
    await this.stop();
    throw new Error(`${this.child.spawnfile} did not start:\n${this.log}`);
  }

  async stop(): Promise<void> {
    // Its data is thrown away, and kube-apiserver takes a minute to stop gracefully.
    this.child.kill('SIGKILL');
    await this.ended;
  }
}

export interface Listener {
  readonly origin: string;
  close(): Promise<void>;
}

/** Serves HTTP on a free loopback port. */
export async function listen(
  handle: (request: IncomingMessage, body: string) => Promise<Reply> | Reply,
): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    text(request)
      .then((body) => handle(request, body))
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body))
      .catch((error) => response.destroy(error)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      server.close().closeAllConnections();
    },
  };
}

/** Go programs send all but loopback calls to their proxy. One of our listeners, named as that, passes none on. */
export function loopbackOnly(origin: string): NodeJS.ProcessEnv {
  return { HTTPS_PROXY: origin, HTTP_PROXY: origin };
}

/** Starts a server on ports from `freePort`, and starts again if another process has taken one meanwhile. */
export async function despiteTakenPorts<T>(start: () => Promise<T>, attempts = 3): Promise<T> {
  try {
    return await start();
  } catch (error: any) {
    if (attempts === 1 || !error.message.includes('address already in use')) throw error;
    return despiteTakenPorts(start, attempts - 1);
  }
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
