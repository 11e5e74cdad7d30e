import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

/** What terraform-aws-eks needs beside the providers of AWS and Helm. */
const MODULE_PROVIDERS = ['cloudinit=2.4.0', 'null=3.3.0', 'time=0.14.0', 'tls=4.3.0'];

const providers = (...names: string[]) => names.map((name) => `terraform-provider-${name}`);

/** The conda-forge packages of each tool. To use one more program, add a line and call `program`. */
const TOOLS = {
  terraform: ['terraform=1.15.5'],
  opentofu: ['opentofu=1.11.5'],
  providers: ['terraform-provider-aws=6.25.0', 'terraform-provider-helm=3.1.1'],
  'newer-providers': ['terraform-provider-aws=6.46.0', 'terraform-provider-helm=3.1.2'],
  'providers-of-module-20': providers('aws=5.100.0', 'helm=2.17.0', ...MODULE_PROVIDERS),
  'providers-of-module-21': providers('aws=6.46.0', 'helm=3.1.2', ...MODULE_PROVIDERS),
  awscli: ['awscli=2.36.47'],
  moto: ['moto=5.1.22', 'flask=3.1.3', 'flask-cors=6.0.2'],
  kubernetes: ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'etcd=3.4.16', 'openssl=3'],
  kubelet: ['kubernetes-node=1.34.3'],
  helm: ['kubernetes-helm=4.2.0'],
  actionlint: ['actionlint=1.7.12'],
  checkov: ['checkov=3.2.489'],
  python: ['python=3.13', 'pyyaml=6'],
  'oldest-node': ['nodejs=26.1.0'],
  'too-old-node': ['nodejs=24.16.0'],
  powershell: ['powershell=7.6.6'],
};

export type Tool = keyof typeof TOOLS;

/** All that CI uses. The module's providers are installed when its examples are first asked for. */
export const ALL_TOOLS = (Object.keys(TOOLS) as Tool[]).filter((tool) => !tool.startsWith('providers-of-module'));

export type Providers = Extract<Tool, `${string}providers${string}`>;

const FOLDER = resolve(process.env.CDKTF_EKS_TOOLS || join(__dirname, '../../.tools'));

/** The folder that holds a tool, installed first if it is missing. */
export function install(tool: Tool): string {
  const packages = TOOLS[tool];
  const link = join(FOLDER, `${tool}-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`);
  if (existsSync(link)) return link;

  // A conda prefix cannot be moved, so each installer fills its own and the first to finish links it.
  const prefix = `${link}.${randomUUID().slice(0, 8)}`;
  mkdirSync(FOLDER, { recursive: true });
  try {
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    execFileSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
    symlinkSync(basename(prefix), link);
  } catch (error) {
    rmSync(prefix, { recursive: true, force: true });
    if (!existsSync(link)) {
      throw new Error(`Could not install ${packages.join(', ')} into ${FOLDER}. It needs micromamba on PATH. ${error}`);
    }
  }
  return link;
}

/** The path of one of a tool's programs. */
export function program(tool: Tool, name: string = tool): string {
  return join(install(tool), 'bin', name);
}
