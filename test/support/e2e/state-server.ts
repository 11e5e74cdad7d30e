// Terraform rewrites a local state whole after each resource, a third of what an apply costs. A remote one it saves at the end.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Workspace } from '../workspace';
import { listen, type Listener } from './daemon';

/** Gives a workspace that is still empty an `http` backend, which keeps the state in this file. */
export async function serveState(workspace: Workspace, file: string): Promise<Listener> {
  const server = await listen(({ method }, body) => {
    if (method === 'POST') writeFileSync(file, body);
    if (!existsSync(file)) return { status: 404, headers: {}, body: '' };
    return { status: 200, headers: {}, body: method === 'GET' ? readFileSync(file, 'utf8') : '' };
  });
  try {
    workspace.write('backend.tf.json', { terraform: { backend: { http: { address: server.origin } } } });
    const { code, stderr } = await workspace.init();
    if (code !== 0) throw new Error(`init failed\n${stderr}`);
    return server;
  } catch (error) {
    await server.close();
    throw error;
  }
}
