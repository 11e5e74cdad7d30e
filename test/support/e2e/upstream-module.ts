// The examples of terraform-aws-eks, changed only as far as they must be to run with no network.
import { cpSync, globSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { useLocalCharts } from './charts';

/** The folder of upstream's modules that `npm run fetch-charts` filled, if the environment names one. */
export const REAL_MODULES = process.env.CDKTF_EKS_MODULES ? resolve(process.env.CDKTF_EKS_MODULES) : undefined;

/** The mock serves no issuer whose certificate could be read, and its clusters need no time to settle. */
const OVERRIDES = {
  variable: { include_oidc_root_ca_thumbprint: { default: false }, dataplane_wait_duration: { default: '0s' } },
};

const KARPENTER_REPOSITORY = 'oci://public.ecr.aws/karpenter';

const REGISTRY_SOURCE = /source +=\s"terraform-aws-modules\/(\w+)\/aws"\n +version = .*/g;
/** The provider is declared in JSON, and there is no registry to log in to. */
const DROPPED =
  /^(provider "aws"|data "aws_ecrpublic_authorization_token" "token") \{[^]*?^\}$|^ +repository\w* +=.*/gm;

function edit(file: string, change: (text: string) => string): void {
  writeFileSync(file, change(readFileSync(file, 'utf8')));
}

/** A new folder that holds an example with its modules, for a deployment to load. */
export function exampleOfModule(major: number, example: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-module-'));
  const modules = join(folder, 'modules');
  cpSync(join(REAL_MODULES!, `${major}`), modules, { recursive: true });
  cpSync(join(modules, 'eks/examples', example), folder, { recursive: true });
  writeFileSync(join(modules, 'eks/override.tf.json'), JSON.stringify(OVERRIDES));

  const withLocalChart = (version: string) => {
    const release = { repository: KARPENTER_REPOSITORY, chart: 'karpenter', version };
    useLocalCharts({ resource: { helm_release: { release } } }, folder);
    return `chart = "${release.chart}"\n  version = "${version}"`;
  };
  for (const file of globSync(join(folder, '*.tf'))) {
    edit(file, (text) =>
      text
        .replace(DROPPED, '')
        .replaceAll('"../..', '"./modules/eks')
        .replace('"get-token",', '"get-token", "--region", local.region,')
        .replace('${basename(path.cwd)}', example)
        .replace(/chart +=\s"karpenter"\n +version += "(.*)"/, (_, version) => withLocalChart(version)),
    );
  }
  const files = globSync(join(folder, '**/*.tf'));
  for (const file of files) {
    const local = (name: string) => `source = "./${relative(dirname(file), join(modules, name))}"`;
    edit(file, (text) => text.replace(REGISTRY_SOURCE, (_, name) => local(name)));
  }

  // A deployment gives Terraform the schemas of only those types that its JSON names.
  const types = new Set(files.flatMap((file) => readFileSync(file, 'utf8').match(/(?<=^\w+ ")aws_\w+/gm) ?? []));
  const json = { provider: { aws: [{ region: '${local.region}' }] }, locals: { types_in_use: [...types] } };
  writeFileSync(join(folder, 'cdk.tf.json'), JSON.stringify(json));
  return folder;
}

/** The state as it is for users, whose chart comes from its registry. */
export function withRemoteChart(state: string): unknown {
  const remote = { chart: 'karpenter', repository: KARPENTER_REPOSITORY };
  return JSON.parse(state, (_, value) => (value?.chart?.startsWith?.('./local-') ? { ...value, ...remote } : value));
}

/** Edits an example as the steps tell its owner to. `outputs` stand in for those of the modules that go. */
export function letGo(folder: string, removed: string, outputs: Record<string, string>): void {
  for (const [, kind, name] of removed.matchAll(/from = (\w+)\.(\w+)$/gm)) {
    const block = new RegExp(`^(resource "${kind}"|${kind}) "${name}" \\{[^]*?^\\}$`, 'm');
    const reference = new RegExp(`${kind}\\.${name}\\.(\\w+)`, 'g');
    for (const file of globSync(join(folder, '*.tf'))) {
      edit(file, (text) =>
        text.replace(block, '').replace(reference, (_, output) => JSON.stringify(outputs[output] ?? null)),
      );
    }
  }
  writeFileSync(join(folder, 'removed.tf'), removed);
}
