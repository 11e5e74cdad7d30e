import { join } from 'node:path';
import { type Command, SCRATCH } from './measure';

/** How many of each thing an app declares. The defaults are in apps/workload.js. */
export type Counts = Partial<
  Record<'stacks' | 'groups' | 'pools' | 'releases' | 'identities' | 'entries' | 'manifests', number>
>;

export interface App extends Command {
  readonly name: string;
}

const handWritten = join(__dirname, 'apps/hand-written.js');
const awsCdk = join(__dirname, 'peers/aws-cdk/app.js');

export const LIBRARY: App = { name: 'cdktf-eks', args: [join(__dirname, 'apps/library.js')] };
export const HAND_WRITTEN: App = { name: 'Hand-written cdktf', args: [handWritten] };
export const HAND_TUNED: App = { name: 'Hand-written, `JSON.stringify`', args: [handWritten, 'documents=text'] };
export const AWS_CDK: App = { name: 'AWS CDK', args: [awsCdk] };
export const AWS_CDK_UNCHECKED: App = {
  name: 'AWS CDK, validator off',
  args: [awsCdk],
  env: { CDK_VALIDATION: 'false' },
};
export const BLUEPRINTS: App = { name: 'EKS Blueprints', args: [join(__dirname, 'peers/blueprints/app.js')] };

/** An app's run at one size. By default it keeps its output folder, so that AWS CDK stages its assets only once. */
export function sized(app: App, counts: Counts, folder: string = app.name): Command & { readonly outdir: string } {
  const outdir = join(SCRATCH, folder.replace(/\W+/g, '-'));
  const stated = Object.entries(counts).map(([kind, count]) => `${kind}=${count}`);
  return { args: [...app.args, ...stated], env: { ...app.env, OUTDIR: outdir }, outdir };
}
