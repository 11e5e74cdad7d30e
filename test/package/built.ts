// What setup.ts has built outside the checkout, and how to run a user's commands there.
import { globSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { output, run } from '../support/run';
import { install, type Tool } from '../support/tools';

export const ROOT = join(__dirname, '../..');
/** The first process to load this chooses it, and the tests' processes inherit it. */
export const FOLDER = (process.env.CDKTF_EKS_BUILT ??= mkdtempSync(join(tmpdir(), 'cdktf-eks-package-')));
/** A clone of the last commit, installed and built. */
export const CLONE = join(FOLDER, 'clone');

export const TOOLS = ['cdktf', 'cdktn'] as const;
export type CdkTool = (typeof TOOLS)[number];

/** What an app of each tool has installed beside our package, and the folder of the clone that has them too. */
const PEERS = {
  cdktf: { from: '.', names: ['cdktf', 'constructs', '@cdktf/provider-aws', '@cdktf/provider-helm'] },
  cdktn: { from: 'cdktn', names: ['cdktn', 'constructs', '@cdktn/provider-aws'] },
};

export const tarball = (name: string): string => globSync(join(CLONE, 'dist', `${name}-*.tgz`))[0];

/** The app in which each tool's tarball is installed, or `git` for cdktf-eks from a git URL. */
export const appOf = (name: CdkTool | 'git'): string => join(FOLDER, name);

/** A user's shell in a folder. Installing the checkout has put what npm needs in its cache. */
export function shellIn(cwd: string, node?: Tool) {
  // What `npm run` put in the environment would tie these commands to the checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
  );
  const path = process.env.PATH!.split(delimiter).filter((each) => !each.endsWith('node_modules/.bin'));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: (node ? [join(install(node), 'bin'), ...path] : path).join(delimiter),
    CDKTF_EKS_TOOLS: dirname(install('terraform')),
    CHECKPOINT_DISABLE: '1',
    DISABLE_VERSION_CHECK: 'true',
    TF_CLI_CONFIG_FILE: devNull,
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
  };
  return {
    output: (command: string, ...args: string[]) => output(command, args, { cwd, env }),
    run: (command: string, ...args: string[]) => run(command, args, { cwd, env }),
  };
}

/** Links packages that the clone has installed into an app. Resolving them afresh would ask the registry. */
export function link(app: string, from: string, names: string[]): void {
  for (const name of names) {
    mkdirSync(dirname(join(app, 'node_modules', name)), { recursive: true });
    symlinkSync(join(CLONE, from, 'node_modules', name), join(app, 'node_modules', name));
  }
}

/** Makes an app of a tool, and installs a package in it. */
export async function newApp(app: string, tool: CdkTool, source: string): Promise<void> {
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{ "private": true }');
  await shellIn(app).output('npm', 'install', '--legacy-peer-deps', source);
  link(app, PEERS[tool].from, PEERS[tool].names);
  link(app, '.', ['typescript', '@types/node']);
}

/** A program of cdktf-eks, with the imports that docs/providers.md gives it for the tool. */
export function writtenFor(tool: CdkTool, program: string): string {
  return tool === 'cdktf'
    ? program
    : program
        .replace(/(?<=(from |require\()['"]@?)cdktf/g, 'cdktn')
        .replaceAll('@cdktn/provider-helm/lib', 'cdktn-eks/helm');
}

/** Type-checks and compiles programs of an app, and returns the files that the compiler read. */
export function compile(app: string, ...args: string[]): Promise<string> {
  const options = ['--strict', '--target', 'es2022', '--module', 'node16', '--listFiles'];
  return shellIn(app).output('node', 'node_modules/typescript/bin/tsc', ...options, ...args);
}
