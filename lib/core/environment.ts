// What the package needs around it. This runs before all else, on any Node, so it uses nothing new and loads no peer.
import { readFileSync } from 'node:fs';
import type { IConstruct } from 'constructs';
import { packageFile } from './package-files';

// The build for the other tool swaps these names.
const TOOL = 'cdktf';
const OTHER_TOOL = 'cdktn';
const IN_OTHER_APP = `cdktf-eks is for ${TOOL}. In a ${OTHER_TOOL} app, install and import cdktn-eks in its place.`;

interface Manifest {
  readonly engines: { readonly node: string };
  readonly peerDependencies: Record<string, string>;
}

/** Why the package cannot load, with the remedy. */
export function loadingProblem(): string | undefined {
  const { engines, peerDependencies } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as Manifest;
  const oldest = Number(/\d+/.exec(engines.node));
  if (parseInt(process.versions.node) < oldest) {
    return `cdktf-eks needs Node ${oldest} or later, and this is Node ${process.versions.node}.`;
  }
  const missing = Object.keys(peerDependencies).filter((name) => !isInstalled(name));
  if (missing.length === 0) {
    return undefined;
  }
  const wanted = missing.map((name) => `"${name}@${peerDependencies[name]}"`).join(' ');
  return isInstalled(OTHER_TOOL)
    ? `${IN_OTHER_APP} In a ${TOOL} app, run: npm install ${wanted}`
    : `cdktf-eks needs packages that are not installed. Run: npm install ${wanted}`;
}

/** Each tool takes the other's constructs for its own, and then writes wrong output. Only their jsii names differ. */
export function refuseOtherApp(construct: IConstruct): void {
  const type = Reflect.get(construct.node.root.constructor, Symbol.for('jsii.rtti')) as { fqn: string } | undefined;
  if (type?.fqn === `${OTHER_TOOL}.App`) {
    throw new Error(`[${construct.node.path}] ${IN_OTHER_APP}`);
  }
}

function isInstalled(name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}
