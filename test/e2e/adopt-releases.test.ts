import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { output } from '../support/run';
import { adopt } from '../../lib/cli/adopt/adopt';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfProgram } from '../support/adopt';
import { copyChart } from '../support/e2e/charts';
import { ACCOUNT } from '../support/regions';
import { KARPENTER_CHART, MANIFESTS, NODE_CLASS, karpenterResources, nodePool } from '../support/running-karpenter';
import { deletions, real, scenario } from '../support/sandbox';
import { program as tool } from '../support/tools';

const SECRETS = { TF_VAR_AppAdminPassword: 'marked: ${secret}', TF_VAR_AppEnv0Value: 'unmarked-secret' };

const ECHO = { namespace: 'default', chart: join(__dirname, '../support/e2e/charts/echo') };
const RELEASES = {
  app: {
    ...ECHO,
    name: 'app',
    atomic: true,
    values: ['flag: yes\nmode: 0644\nimage: {tag: a, pull: b}\nenv: [{name: API_TOKEN, value: unmarked-secret}]'],
    set: [
      { name: 'image.tag', value: '1.10' },
      { name: 'labels.example\\.com/team', value: 'a\\,b,count=3,off=FALSE' },
      { name: 'hosts[1].port', value: '80', type: 'string' },
    ],
    set_list: [{ name: 'zones', value: ['a', '2'] }],
    set_sensitive: [{ name: 'admin.password', value: 'marked: $${secret}' }],
  },
  vault: { ...ECHO, name: 'vault', values: ['${sensitive("unseal: whole-secret")}'] },
};

function oldConfiguration(subnet_ids: string[]): object {
  const cluster = {
    name: 'shop',
    version: '1.35',
    role_arn: `arn:aws:iam::${ACCOUNT}:role/control-plane`,
    access_config: [{ authentication_mode: 'API', bootstrap_cluster_creator_admin_permissions: true }],
    vpc_config: [{ subnet_ids }],
  };
  const kubernetes = {
    host: '${aws_eks_cluster.this.endpoint}',
    cluster_ca_certificate: '${base64decode(aws_eks_cluster.this.certificate_authority[0].data)}',
    exec: {
      api_version: 'client.authentication.k8s.io/v1beta1',
      command: 'aws',
      args: ['eks', 'get-token', '--cluster-name', 'shop', '--region', 'eu-west-1', '--output', 'json'],
    },
  };
  const resource = karpenterResources((address) => `\${${address}}`);
  return {
    terraform: { required_providers: { aws: { source: 'hashicorp/aws' }, helm: { source: 'hashicorp/helm' } } },
    provider: { aws: [{ region: 'eu-west-1' }], helm: [{ kubernetes }] },
    resource: {
      ...resource,
      aws_eks_cluster: { this: cluster },
      helm_release: { ...resource.helm_release, ...RELEASES },
    },
  };
}

/** The edit that docs/karpenter.md describes. */
function withTypedKarpenter(program: string, props = ''): string {
  const typed = `const { Karpenter, KarpenterNodePool } = require('cdktf-eks');
    const karpenter = new Karpenter(stack, 'Karpenter', {
      cluster, takeOver: true, nodeRole: karpenterNodeRole, interruptionQueue: karpenterQueue, wait: false, ${props}
    });
    new KarpenterNodePool(stack, 'General', { karpenter });
    app.synth();`;
  return program
    .replace(/^new \w+\(stack, 'Karpenter(ControllerRole)?', [^]*?^\}\);$/gm, '')
    .replace('app.synth();', typed);
}

const crdChart = mkdtempSync(join(tmpdir(), 'crds-'));
afterAll(() => rmSync(crdChart, { recursive: true }));

scenario('releases and Karpenter are taken over as they run, also after a takeover fails', {}, async (sandbox) => {
  const old = sandbox.newDeployment();
  await old.apply(oldConfiguration((await sandbox.aws.subnetIds()).slice(0, 2)));
  const kubernetes = sandbox.kubernetes('shop');
  // As from the chart's crds/ folder, they belong to no release.
  copyChart('karpenter-crd', crdChart);
  await kubernetes.kubectl(['apply', '--server-side', '-f-'], {
    input: await output(tool('helm'), ['template', crdChart], { env: { HOME: crdChart } }),
  });
  await kubernetes.kubectl(['wait', 'crd', '--all', '--for=condition=established']);
  const items = [NODE_CLASS, nodePool('default'), nodePool('by-hand'), nodePool('late')];
  await kubernetes.kubectl(['apply', '-f-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });

  // Kubernetes counts a generation for each change of a spec, which is all that drift or a restart comes from.
  const read = async (kinds: string, namespace?: string) =>
    (await kubernetes.get(kinds, undefined, namespace)).map(({ metadata: { name, uid, generation }, data }: any) => ({
      name,
      uid,
      generation,
      data,
    }));
  const running = () =>
    Promise.all([read('nodepools,ec2nodeclasses'), read('deployments'), read('configmaps', 'default')]);
  const before = await running();

  // The provider imports a queue only by a URL of AWS's shape. It sends that to the mock all the same.
  const shown = await old.print(['show', '-json']);
  const state = JSON.parse(shown.replace(/http:\/\/127\.0\.0\.1:\d+/g, 'https://sqs.eu-west-1.localhost'));
  const { resources } = state.values.root_module;
  // The sandbox has pointed it at a local copy.
  Object.assign(resources.find(({ name }: any) => name === 'karpenter').values, KARPENTER_CHART);
  resources.push(...MANIFESTS);
  const adopted = await adopt(inventoryOfState(state));
  const secret = /marked: |unmarked-secret|whole-secret/;
  expect(adopted.program + adopted.report).not.toMatch(secret);
  Object.assign(sandbox.env, SECRETS, { TF_VAR_VaultValues: 'unseal: whole-secret' });
  const exported = JSON.stringify(await kubernetes.kubectl(['get', 'nodepool', 'by-hand', '--output', 'yaml']));
  const program = adopted.program.replace(
    'app.synth();',
    (end) => `new KubernetesObjects(stack, 'ByHand', { cluster, keep: true, yaml: ${exported} });\n${end}`,
  );

  const printed = await sandbox.print(['apply', '-auto-approve'], stackOfProgram(program));
  expect(printed).not.toMatch(secret);
  expect(printed).toMatch(/Resources: 15 imported, .* 0 destroyed/);
  expect(await running()).toEqual(before);
  expect(await sandbox.plan(stackOfProgram(program, { imports: false }))).toEqual([]);

  const late = program.replace('keep: true, yaml', `objects: [${JSON.stringify(nodePool('late'))}], $&`);
  await expect(sandbox.apply(stackOfProgram(late, { imports: false }))).rejects.toThrow('a new KubernetesObjects');

  const refused = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'with-no-port' }, spec: {} };
  writeFileSync(join(crdChart, 'templates/refused.yaml'), JSON.stringify(refused));
  const failing = withTypedKarpenter(program, `crdChart: { path: ${JSON.stringify(crdChart)} }`);
  await expect(sandbox.apply(stackOfProgram(failing, { imports: false }))).rejects.toThrow('with-no-port');
  expect(await running()).toEqual(before);

  const steps = await sandbox.apply(stackOfProgram(withTypedKarpenter(program), { imports: false }));
  expect(deletions(steps)).toEqual([]);
  expect(real(steps).filter(({ type }) => type.startsWith('aws_'))).toEqual([]);
  const [pools, [controller]] = await running();
  expect(pools.filter(({ name }: any) => name !== 'general')).toEqual(before[0]);
  expect(pools).toHaveLength(6);
  expect(controller.uid).toBe(before[1][0].uid);
  const { metadata } = await kubernetes.get('crd', 'nodepools.karpenter.sh');
  expect(metadata.annotations['meta.helm.sh/release-name']).toBe('karpenter-crd');
  expect(await sandbox.plan()).toEqual([]);
});
