// moto takes four seconds to load. So it loads once in a run, and each account is a fork of that process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { firstLine } from '../run';
import { program } from '../tools';
import type { Listener } from './daemon';

/** How Jest's workers learn the port of the nursery that the run's setup started. */
const PORT = 'CDKTF_EKS_MOTO_NURSERY';

let starting: Promise<void> | undefined;

/** Starts the nursery unless this process has inherited one. It ends with the process. */
export async function startNursery(): Promise<void> {
  if (!process.env[PORT]) await (starting ??= launch());
}

/** A moto server of its own, with nothing in it. */
export async function forkMoto(): Promise<Listener> {
  await startNursery();
  const lifeline = connect(Number(process.env[PORT]), '127.0.0.1');
  await once(lifeline, 'connect');
  return {
    origin: `http://127.0.0.1:${await firstLine(lifeline, 'moto')}`,
    close: async () => void lifeline.destroy(),
  };
}

async function launch(): Promise<void> {
  const child = spawn(program('moto', 'python'), [join(__dirname, 'moto-nursery.py')], {
    env: {
      MOTO_IAM_LOAD_MANAGED_POLICIES: 'true',
      MOTO_EC2_LOAD_DEFAULT_AMIS: 'false',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
  });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  process.env[PORT] = await firstLine(child.stdout, 'moto').catch((error) => {
    throw new Error(`${error.message}:\n${log}`);
  });
  for (const handle of [child, ...(child.stdio as Socket[])]) handle.unref();
}
