// Whatever we accept, the API server must accept and store. The inputs crowd around the edges of the CRDs' rules.
import { Cluster, Karpenter, KarpenterNodeClass, KarpenterNodePool, NodeImage, OperatingSystem } from 'cdktf-eks';
import * as fc from 'fast-check';
import { load } from 'js-yaml';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AWKWARD } from '../support/awkward';
import { copyChart, HAS_REAL_CRDS } from '../support/e2e/charts';
import { KubernetesApi } from '../support/e2e/kubernetes';
import { EXAMPLES, loadExample } from '../support/examples';
import { karpenterObjects } from '../support/karpenter';
import { PLATFORM_VARIABLES, PRODUCTION_VARIABLES } from '../support/clusters';
import { output } from '../support/run';
import { all, newStack, SUBNET_IDS, synth } from '../support/stack';
import { IS_SWEEP } from '../support/sweeps';
import { evaluate, render } from '../support/terraform';
import { program } from '../support/tools';

const CASES = IS_SWEEP ? 2500 : 600;
const AWS = 'karpenter.k8s.aws/';

const any = (...values: any[]) => fc.constantFrom(...values);
const some = (item: fc.Arbitrary<unknown>, maxLength = 2) => fc.array(item, { maxLength, size: 'max' });
const map = (key: fc.Arbitrary<string>, value: fc.Arbitrary<unknown>) =>
  fc.dictionary(key, value, { maxKeys: 2, noNullPrototype: true });
const partial = (model: Record<string, fc.Arbitrary<unknown>>, requiredKeys: string[] = []) =>
  fc.record(model, { requiredKeys, noNullPrototype: true });
/** One to three of the fields, so that one refusal seldom hides another. */
const few = (model: Record<string, fc.Arbitrary<unknown>>) =>
  fc
    .subarray(Object.keys(model), { minLength: 1, maxLength: Math.min(3, Object.keys(model).length) })
    .chain((keys) => partial(Object.fromEntries(keys.map((key) => [key, model[key]])), keys));
const many = (count: number, item: (index: number) => unknown) =>
  Array.from({ length: count }, (_, index) => item(index));

const key = any(
  ...[
    'team',
    'example.com/tier',
    'A_b.c',
    'topology.kubernetes.io/zone',
    'node.kubernetes.io/pool',
    'kubernetes.io/arch',
  ],
  ...[
    'kubernetes.io/hostname',
    'karpenter.sh/nodepool',
    'karpenter.sh/capacity-type',
    'my-karpenter.sh/x',
    'karpenter.sh',
  ],
  ...[
    `${AWS}instance-cpu`,
    `${AWS}instance-family`,
    `${AWS}instance-gpu-count`,
    `${AWS}made-up`,
    `x.${AWS}instance-cpu`,
  ],
  `${'a'.repeat(253)}/${'b'.repeat(63)}`,
);
const value = any(
  '',
  'a',
  'A-1.b',
  'spot',
  'arm64',
  'm7g',
  4,
  '4',
  0,
  -1,
  1.5,
  '007',
  '9'.repeat(20),
  true,
  'a'.repeat(63),
  'a'.repeat(64),
);
const duration = any('0s', '90s', '1h30m', '30m1h', '30d', '1d12h', ' 8H', 'Never', 'never', '1.5h', '10ms', '', 60);
const taints = some(
  partial({ key, value, effect: any('NoSchedule', 'NoExecute', 'PREFER_NO_SCHEDULE') }, ['key', 'effect']),
);
const text = any(...AWKWARD);
const operator = any('In', 'In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte');
const requirement = partial({ key, operator, values: some(value), minValues: any(0, 1, 1, 2, 50, 51) }, ['key']);
const budget = partial(
  {
    nodes: any(0, 5, '0%', '10%', '100%', '101%', '1.5%', -1),
    reasons: some(any('Empty', 'Drifted', 'underutilized', 'Unhealthy'), 3),
    schedule: any('@daily', '0 9 * * mon-fri', '*/5  1,2 * jan 0', '0 9 * *', '@every 1h'),
    duration,
  },
  ['nodes'],
);
const disruption = few({
  consolidationPolicy: any('WhenEmpty', 'Balanced', 'WhenUnderutilized'),
  consolidateAfter: duration,
  budgets: fc.oneof(some(budget), any(...[50, 51].map((count) => many(count, (nodes) => ({ nodes }))))),
});
const limits = map(
  any('cpu', 'memory', 'nodes', 'nvidia.com/gpu'),
  any(0, 10, 0.5, 1e21, '500m', '10Gi', '10GB', '-1'),
);
const labels = fc.oneof(
  map(key, value),
  any(...[95, 101].map((count) => Object.fromEntries(many(count, (index) => [`k${index}`, 'v']) as any))),
);
const requirements = fc.oneof(
  { weight: 9, arbitrary: some(requirement) },
  any(...[95, 96].map((count) => many(count, (index) => ({ key: `k${index}`, operator: 'Exists' })))),
);
const scheduling = {
  requirements,
  taints,
  startupTaints: taints,
  expireAfter: duration,
  terminationGracePeriod: duration,
};
const sizing = { disruption, limits, weight: any(0, 1, 100, 101), replicas: any(-1, 0, 3) };
const metadata = { labels, annotations: map(key, text) };

const tagKey = any(
  'team',
  'Name',
  '',
  'kubernetes.io/cluster/x',
  'kubernetes.io/clusters',
  'eks:eks-cluster-name',
  'karpenter.sh/nodeclaim',
  'karpenter.sh/discovery',
);
const id = (prefix: string) =>
  any(`${prefix}-0abc`, `${prefix}-0abc`, `${prefix}-ABC`, `${prefix}-a_b`, `${prefix}-_`, 'other');
const selectorTags = map(any('team', ''), any('a', '*', '', 1));
const threshold = map(
  any('memory.available', 'pid.available', 'cpu'),
  any('5%', '5.25%', '5.125%', '100%', '500Mi', '-1'),
);
const machine = {
  os: any(
    OperatingSystem.bottlerocket(),
    OperatingSystem.windows(),
    OperatingSystem.windows({ version: '2025' }),
    OperatingSystem.amazonLinux2023({ scripts: [`#!/bin/bash\n# ${AWKWARD.join(' ')}\n`] }),
  ),
  image: any(NodeImage.latest(), NodeImage.release('v20260724')),
  architecture: any('x86_64', 'arm64'),
  accelerator: any('none', 'nvidia', 'neuron'),
  metadataHopLimit: any(0, 1, 64, 65),
  diskSizeGiB: any(50, 9999, 10_000, 58_999, 59_000, 59_001),
  disk: partial({ type: any('gp3', 'io2'), iops: any(3000, 6000), throughputMiBps: any(125, 500) }),
  extraVolumes: some(
    partial({ deviceName: any('/dev/xvdf', '/dev/sdg'), sizeGiB: any(1, 59_001) }, ['deviceName', 'sizeGiB']),
  ),
  instanceStoreRaid: fc.boolean(),
  kubelet: few({
    maxPods: any(0, 110),
    evictionHard: threshold,
    evictionSoft: threshold,
    kubeReserved: map(any('cpu', 'gpu'), any('1', '-1', '250m')),
    imageGcHighThresholdPercent: any(80, 90),
    cpuCfsQuota: fc.boolean(),
    clusterDns: any(['10.0.0.10']),
  }),
  subnetIds: fc.oneof(some(id('subnet')), any(...[30, 31].map((count) => many(count, (index) => `subnet-${index}`)))),
  securityGroupIds: some(id('sg')),
  placementGroup: text,
  capacityReservation: partial({ id: id('cr') }, ['id']),
  efaInterfaces: any(1, 4),
  tags: map(tagKey, text),
};
const classSpec = few({
  amiSelectorTerms: some(
    few({
      alias: any('al2023@latest', 'al2023@v20260724', 'bottlerocket@latest', 'windows2022@v1', 'ubuntu@latest'),
      id: id('ami'),
      name: text,
      owner: any('self'),
      ssmParameter: any('/my/ami'),
      tags: selectorTags,
    }),
  ),
  subnetSelectorTerms: some(few({ id: id('subnet'), tags: selectorTags })),
  securityGroupSelectorTerms: some(few({ id: id('sg'), name: text, tags: selectorTags })),
  capacityReservationSelectorTerms: some(
    few({
      id: id('cr'),
      ownerID: any('123456789012', '1'),
      instanceMatchCriteria: any('open', 'any'),
      tags: selectorTags,
    }),
  ),
  placementGroupSelector: partial({ id: id('pg'), name: text }),
  blockDeviceMappings: some(
    partial(
      {
        deviceName: any('/dev/xvda'),
        rootVolume: fc.boolean(),
        ebs: few({
          volumeSize: any('20Gi', '20', '0Gi', '18Ti', '57Ti', '58Ti', '59Ti', '64T', '64001G'),
          snapshotID: id('snap'),
          volumeInitializationRate: any(99, 100),
          volumeType: any('st1', 'gp4'),
        }),
      },
      ['deviceName', 'ebs'],
    ),
  ),
  networkInterfaces: some(
    partial(
      { networkCardIndex: any(0, 0, 1), deviceIndex: any(0, 0, 1, 2), interfaceType: any('interface', 'efa-only') },
      ['networkCardIndex', 'deviceIndex', 'interfaceType'],
    ),
    3,
  ),
  connectionTracking: partial({ udpTimeout: any(29, 30), tcpEstablishedTimeout: any(60, 432_001) }),
  metadataOptions: few({ httpTokens: any('optional', 'no'), httpProtocolIPv6: any('enabled', true) }),
  cpuOptions: partial({ nestedVirtualization: any('enabled', 'on') }),
  kubelet: few({ podsPerCore: any(-1, 10), maxPods: any(10) }),
  amiFamily: any('Custom', 'Ubuntu'),
  userData: text,
  role: any('', 'other'),
  ipPrefixCount: any(-1, 1),
  detailedMonitoring: any(true, 'true'),
  associatePublicIpAddress: fc.boolean(),
});

const inputs = fc.oneof(
  few({ ...scheduling, ...sizing, ...metadata, name: any('a', 'a.b', 'A', 'a'.repeat(63), 'a'.repeat(64)) }),
  few({ requirements }),
  few({
    ...machine,
    instanceTypes: some(any('m7g.large', 'm6i.large', 'g6.xlarge')),
    capacityTypes: some(any('spot', 'reserved')),
  }),
  few({ spec: few({ ...sizing, template: few({ metadata: few(metadata), spec: few(scheduling) }) }) }),
  few({ nodeClassSpec: classSpec }),
  few({ ...machine, spec: classSpec }).map((props) => ({ ...props, isClass: true })),
);

/** The values of the releases of one input, as Terraform templates, or nothing if it is refused. */
function releasesOf({ isClass, ...props }: any): string[] {
  const stack = newStack();
  const cluster = Cluster.fromAttributes(stack, 'Cluster', {
    name: 'prod',
    version: '1.36',
    endpoint: 'https://prod.example.com',
    certificateAuthority: 'Y2E=',
    serviceCidr: '172.20.0.0/16',
    securityGroupId: 'sg-0abc',
    subnetIds: SUBNET_IDS,
  });
  const nodeRole = { arn: 'arn:aws:iam::123456789012:role/nodes', name: 'nodes' };
  const karpenter = new Karpenter(stack, 'Karpenter', {
    cluster,
    nodeRole,
    role: nodeRole,
    interruptionHandling: false,
  });
  let json;
  try {
    new (isClass ? KarpenterNodeClass : KarpenterNodePool)(stack, 'Subject', { karpenter, ...props });
    json = synth(stack);
  } catch (error: any) {
    expect(error.message).toMatch(/^(Validation failed .*\s+)?\[prod\/Subject\] /);
    return [];
  }
  const lookUp = /(terraform_data|data\.aws_ssm_parameter|aws_iam_role)\.[\w-]+\.\w+/g;
  return all(json, 'helm_release')
    .filter(({ address }) => address.includes('Subject'))
    .map(({ values }) => values[0].replace(lookUp, '"ami-0abc"'));
}

let api: KubernetesApi;
beforeAll(async () => {
  api = await KubernetesApi.create();
  const chart = mkdtempSync(join(tmpdir(), 'cdktf-eks-chart-'));
  copyChart('karpenter-crd', chart);
  const input = await output(program('helm'), ['template', chart], { env: {} });
  rmSync(chart, { recursive: true });
  await api.kubectl(['create', '-f', '-'], { input });
  await api.kubectl(['wait', 'crd', '--all', '--for=condition=Established', '--timeout=600s']);
  // The server holds back writes for a moment after a CRD is established.
  await sleep(5000);
});
afterAll(() => api.stop());

async function expectKept(objects: any[]): Promise<void> {
  const refusals = [];
  for (const object of objects) {
    const kind = object.kind === 'NodePool' ? 'nodepools' : 'ec2nodeclasses';
    const path = `/apis/${object.apiVersion}/${kind}?dryRun=All&fieldValidation=Strict`;
    const stored = await api.request('POST', path, object).catch((error) => error);
    if (stored instanceof Error) refusals.push(stored.message.slice(0, 500));
    else expect(stored).toMatchObject(object);
  }
  expect(refusals).toEqual([]);
}

const crds = HAS_REAL_CRDS ? "upstream's CRDs" : 'stand-in CRDs, which have no rules,';

it(`${crds} ${HAS_REAL_CRDS ? 'refuse' : 'take'} a pool that breaks a CEL rule`, async () => {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'a' };
  const spec = { template: { spec: { nodeClassRef, requirements: [{ key: 'team', operator: 'In', values: [] }] } } };
  const pool = { apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'a' }, spec };
  const outcome = await expectKept([pool]).then(
    () => 'kept',
    ({ message }) => message,
  );
  expect(outcome).toContain(HAS_REAL_CRDS ? "operator 'In' must have a value" : 'kept');
});

it(`${crds} take and keep every pool and class that synth accepts`, async () => {
  const rendered = (await fc.sample(inputs, { seed: 5, numRuns: CASES })).map(releasesOf);
  const accepted = rendered.filter((releases) => releases.length > 0).length;
  expect(Math.min(accepted, CASES - accepted)).toBeGreaterThan(CASES / 5);

  const { values } = await evaluate({ output: { values: { value: [...new Set(rendered.flat())] } } });
  const objects = values.flatMap((document: string) => (load(document) as any).objects);
  await expectKept(objects);
  process.stderr.write(
    `Of ${CASES} inputs synth accepted ${accepted}, which made ${objects.length} different objects.\n`,
  );
});

it(`${crds} take and keep the pools and classes of every example`, async () => {
  const stacks = EXAMPLES.flatMap((name) => loadExample(name));
  const withPools = stacks.filter((stack) => stack.node.findAll().some((each) => each instanceof KarpenterNodePool));
  expect(withPools.length).toBeGreaterThan(1);
  const given = Object.entries({ ...PLATFORM_VARIABLES, ...PRODUCTION_VARIABLES, subnet_ids: SUBNET_IDS });
  for (const stack of withPools) {
    const declared = synth(stack).variable ?? {};
    const variables = Object.fromEntries(given.filter(([name]) => name in declared));
    const objects = karpenterObjects(await render(stack, { variables }));
    expect(objects).not.toEqual([]);
    await expectKept(objects);
  }
});
