// Mistakes with add-ons, beside sound programs that look like them.
import { EksPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-pod-identity-association';
import { type TerraformStack } from 'cdktf';
import {
  Addon,
  Cluster,
  FargateProfile,
  HelmRelease,
  Karpenter,
  KarpenterNodePool,
  NodeRole,
  WorkloadIdentity,
} from 'cdktf-eks';
import { KNOWN_ADDONS } from '../../lib/addons/addon-catalog';
import { SCHEMA_TABLE } from '../../lib/addons/schema-table';
import { ATTRIBUTES, clusterIn, nodesIn, roleNamed, textVariable, workingCluster } from '../support/clusters';
import { all, dependenciesOf, newStack, one, synth, warningsOf } from '../support/stack';

const EBS = 'aws-ebs-csi-driver';
const FSX = 'aws-fsx-csi-driver';
const ZONES = [{ actions: ['route53:ListHostedZones'], resources: ['*'] }];

function given(clusterProps = {}) {
  const { stack, cluster } = workingCluster(clusterProps);
  const addon = (name: string, props = {}) => new Addon(stack, name.replace(/\W/g, ''), { cluster, name, ...props });
  const release = (name: string, props = {}) =>
    new HelmRelease(stack, `${name}-chart`, { cluster, chart: { name, repository: 'https://example.com' }, ...props });
  return { stack, cluster, addon, release };
}

function withAddon(name: string, props = {}): TerraformStack {
  const { stack, addon } = given();
  addon(name, props);
  return stack;
}

const warning = (text: string) => [expect.stringContaining(text)];

it('knows the schema of every add-on that it knows, and no other', () => {
  expect(Object.keys(SCHEMA_TABLE).sort()).toEqual(Object.keys(KNOWN_ADDONS).sort());
});

describe('configuration', () => {
  it.each<[string, object, string]>([
    [EBS, { controler: {} }, 'configuration has no key "controler" in aws-ebs-csi-driver. Did you mean "controller"?'],
    [EBS, { controller: { replicacount: 1 } }, 'configuration.controller has no key "replicacount"'],
    [EBS, { controller: { replica_count: 1 } }, 'Did you mean "replicaCount"?'],
    [EBS, { ndoe: {} }, 'Did you mean "node"?'],
    [EBS, { 'controller.replicaCount': 1 }, 'write { controller: { replicaCount: ... } }'],
    [EBS, { controller: { replicaCount: '3' } }, 'replicaCount ("3") must be a number, without quotes'],
    ['cert-manager', { webhook: { podDisruptionBudget: { enabeld: true } } }, 'Did you mean "enabled"?'],
    ['metrics-server', { resources: { limits: { memroy: '1Gi' } } }, 'configuration.resources.limits has no key'],
    ['metrics-server', { tolerations: { operator: 'Exists' } }, 'tolerations (an object) must be a list'],
    ['kube-state-metrics', { replicas: true }, 'replicas (true) must be a number'],
    ['external-dns', { policy: 'upsert_only' }, 'Did you mean "upsert-only"?'],
  ])('of %s refuses %j', (name, configuration, message) => {
    expect(() => withAddon(name, { configuration })).toThrow(message);
  });

  it.each<[string, object, string]>([
    ['vpcCni', { env: { WARM_IP_TARGETS: 1 } }, 'coreAddons.vpcCni.configuration.env has no key "WARM_IP_TARGETS"'],
    ['coreDns', { coreFile: '.' }, 'Did you mean "corefile"?'],
    ['kubeProxy', { ipvs: { sheduler: 'rr' } }, 'Did you mean "scheduler"?'],
    ['podIdentityAgent', { toleration: [] }, 'Did you mean "tolerations"?'],
  ])('of the core add-on %s refuses %j', (key, configuration, message) => {
    expect(() => given({ coreAddons: { [key]: { configuration } } })).toThrow(message);
  });

  it.each<[string, object, string]>([
    [EBS, { configuration: { quantumVolumes: true } }, 'Unless a version after v1.'],
    [EBS, { configuration: { replicaCount: 1 } }, 'Did you mean controller.replicaCount?'],
    ['metrics-server', { configuration: { replicaCount: 1 } }, 'Did you mean "replicas"?'],
    [EBS, { configuration: { controllers: {} }, version: 'v2.0.0-eksbuild.1' }, 'Did you mean "controller"?'],
    [EBS, { configuration: { controller: { loggingFormat: 'logfmt' } } }, 'is not one of text, json'],
    ['fluent-bit', { configuration: { config: { output: '' } } }, 'Did you mean "outputs"?'],
    [EBS, { configuration: { defaultStorageClass: { enabled: true } } }, 'a second default StorageClass'],
    ['vendor_agent', { configuration: { 'image.tag': '1' } }, 'write { image: { tag: ... } }'],
  ])('of %s warns of %j', (name, props, message) => {
    expect(warningsOf(withAddon(name, props))).toEqual(warning(message));
  });

  it.each([
    ['.:53 {\r\n  health\r\n  # ready\r\n}', warning('lacks the plugin "ready"')],
    ['.:53 {\r\n  health\r\n  ready\r\n}', []],
  ])('of CoreDNS needs its readiness endpoint: %j', (corefile, warnings) => {
    expect(warningsOf(given({ coreAddons: { coreDns: { configuration: { corefile } } } }).stack)).toEqual(warnings);
  });

  it('takes a key that differs in a number for a new one', () => {
    const { stack } = given({ coreAddons: { vpcCni: { configuration: { env: { DISABLE_POD_V4: true } } } } });
    expect(warningsOf(stack)).toEqual(warning('Unless a version after'));
  });

  it.each<[string, object]>([
    [EBS, { controller: { podAnnotations: { 'example.com/a.b': 1 }, replicaCount: null, logLevel: undefined } }],
    [EBS, { sidecars: { snapshotter: { forceEnable: false } }, node: { tolerations: [{ operator: 'Exists' }] } }],
    ['amazon-cloudwatch-observability', { agent: { config: { logs: { metrics_collected: { anything: {} } } } } }],
    ['aws-secrets-store-csi-driver-provider', { 'secrets-store-csi-driver': { install: false } }],
    ['fluent-bit', { config: { outputs: '[OUTPUT]\n  Name stdout', extraFiles: { 'my.conf': '' } } }],
    ['vendor_agent', { replicaCuont: 1 }],
  ])('of %s takes %j', (name, configuration) => {
    expect(warningsOf(withAddon(name, { configuration }))).toEqual([]);
  });

  it('takes a token for any value', () => {
    const { stack, addon } = given();
    addon('metrics-server', { configuration: { replicas: textVariable(stack, 'replicas') } });
    expect(warningsOf(stack)).toEqual([]);
  });

  it('has strings wherever the schema takes nothing else', () => {
    const configuration = { replicas: 2, resources: { requests: { cpu: 1 } }, podLabels: { tier: 1 } };
    const json = synth(withAddon('kube-state-metrics', { configuration }));
    expect(JSON.parse(one(json, 'aws_eks_addon', 'kubestate').configuration_values)).toEqual({
      replicas: 2,
      resources: { requests: { cpu: '1' } },
      podLabels: { tier: '1' },
    });
  });
});

describe('name', () => {
  it.each([
    ['certmanager', 'cert-manager'],
    ['aws_ebs_csi_driver', EBS],
    ['aws-network-flow-monitor-agent', undefined],
    ['ebs-csi-driver', undefined],
  ])('%s is refused for %s, or gets a warning', (name, meant) => {
    if (meant) {
      expect(() => withAddon(name)).toThrow(`Did you mean "${meant}"?`);
    } else {
      expect(warningsOf(withAddon(name))).toEqual(warning('is none of the add-ons'));
    }
  });

  it('of a controller points to its construct', () => {
    expect(warningsOf(withAddon('aws-load-balancer-controller'))).toEqual(warning('construct LoadBalancerController'));
  });

  it.each(['datadog_operator', ' Cert-Manager ', 'prometheus-node-exporter'])('%s is sound', (name) => {
    expect(warningsOf(withAddon(name))).toEqual([]);
  });
});

describe('permissions', () => {
  const policiesOf = (json: any) =>
    all(json, 'aws_iam_role_policy_attachment')
      .filter(({ address }) => !/Cluster|Nodes/.test(address))
      .map(({ policy_arn }) => policy_arn.replace(/.*policy\//, ''));

  it.each<[string, object, string]>([
    [FSX, {}, "State identity: 'pod-identity' for a role with AmazonFSxFullAccess"],
    ['aws-network-flow-monitoring-agent', {}, 'CloudWatchNetworkFlowMonitorAgentPublishPolicy'],
    ['external-dns', {}, 'external-dns/external-dns has none here. State permissions: [Permissions.externalDns('],
    ['fluent-bit', { configuration: { config: { outputs: '[OUTPUT]\r\n  Name cloudwatch_logs' } } }, 'to send logs'],
  ])('that %s lacks get a warning, and no association that could clash', (name, props, message) => {
    const stack = withAddon(name, props);
    expect(warningsOf(stack)).toEqual(warning(message));
    expect(all(synth(stack), 'aws_eks_pod_identity_association').map((each) => each.service_account)).toEqual([
      'aws-node',
    ]);
  });

  it.each<[string, object, string, string[]]>([
    [FSX, { identity: 'pod-identity' }, 'kube-system/fsx-csi-controller-sa', ['AmazonFSxFullAccess']],
    [FSX, { serviceAccountName: 'fsx-csi-controller-sa', statements: ZONES }, 'kube-system/fsx-csi-controller-sa', []],
    ['external-dns', { statements: ZONES }, 'external-dns/external-dns', []],
    ['external-dns', { role: roleNamed('dns') }, 'external-dns/external-dns', []],
  ])('of %s with %j go to %s', (name, props, account, policies) => {
    const stack = withAddon(name, props);
    expect(warningsOf(stack)).toEqual([]);
    const json = synth(stack);
    const { namespace, service_account } = one(json, 'aws_eks_pod_identity_association', name.replace(/\W/g, ''));
    expect([`${namespace}/${service_account}`, policiesOf(json)]).toEqual([account, policies]);
  });

  it.each<[object, string]>([
    [{ identity: 'irsa' }, 'its role has none'],
    [{ serviceAccountName: 'external-dns', statements: ZONES }, 'namespace ("kube-system") is not where'],
    [
      { serviceAccountName: 'externaldns', namespace: 'external-dns', statements: ZONES },
      'Did you mean "external-dns"',
    ],
  ])('that cannot reach the pods get a warning: %j', (props, message) => {
    expect(warningsOf(withAddon('external-dns', props))).toContainEqual(expect.stringContaining(message));
  });

  it.each<[string, (parts: ReturnType<typeof given>, addon: Addon) => unknown]>([
    [
      'a WorkloadIdentity',
      ({ stack, cluster }) =>
        new WorkloadIdentity(stack, 'Pods', {
          cluster,
          namespace: 'kube-system',
          serviceAccountName: 'fsx-csi-controller-sa',
        }),
    ],
    [
      'a plain association',
      ({ stack }) =>
        new EksPodIdentityAssociation(stack, 'Plain', {
          clusterName: 'prod',
          namespace: 'kube-system',
          serviceAccount: 'fsx-csi-controller-sa',
          roleArn: roleNamed('fsx').arn,
        }),
    ],
    [
      'a node role',
      ({ stack, cluster }) =>
        new NodeRole(stack, 'Role', { cluster, managedPolicyArns: ['arn:aws:iam::aws:policy/AmazonFSxFullAccess'] }),
    ],
    ["the provider's object", (_parts, addon) => (addon.resource.serviceAccountRoleArn = roleNamed('fsx').arn)],
  ])('may come from %s', (_title, supply) => {
    const parts = given();
    supply(parts, parts.addon(FSX));
    expect(warningsOf(parts.stack)).toEqual([]);
  });

  it("are needed by each of ADOT's collectors that has no role", () => {
    const { stack, addon } = given();
    const serviceAccount = { annotations: { 'eks.amazonaws.com/role-arn': roleNamed('logs').arn } };
    addon('cert-manager');
    addon('adot', { configuration: { collector: { otlpIngest: {}, containerLogs: { serviceAccount } } } });
    expect(warningsOf(stack)).toEqual(warning('adot-col-otlp-ingest has none here'));
  });
});

describe('an add-on that needs another', () => {
  it('waits for it, in any order of declaration and wherever that goes', () => {
    const { stack, cluster, addon } = given();
    addon('adot');
    const pool = new KarpenterNodePool(stack, 'Pool', { karpenter: new Karpenter(stack, 'Karpenter', { cluster }) });
    addon('cert-manager', { dependsOn: [pool] });
    expect(warningsOf(stack)).toEqual([]);
    const json = synth(stack);
    const before = (part: string) => dependenciesOf(json, one(json, 'aws_eks_addon', part).address);
    expect(before('adot')).toContain(one(json, 'aws_eks_addon', 'certmanager').address);
    expect([...before('certmanager')].join()).not.toMatch(/aws_eks_addon.(adot|certmanager)/);
  });

  it('gets a warning without it, but not on an existing cluster', () => {
    expect(warningsOf(withAddon('adot'))).toEqual(warning('needs cert-manager first, and nothing here installs that'));
    const stack = newStack();
    new Addon(stack, 'Adot', { cluster: Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES), name: 'adot' });
    expect(warningsOf(stack)).toEqual([]);
  });

  it.each([true, false])('must be told to wait for its chart (told: %s)', (isTold) => {
    const { stack, addon, release } = given();
    const chart = release('cert-manager');
    addon('adot', { dependsOn: isTold ? [chart] : [] });
    expect(warningsOf(stack)).toEqual(isTold ? [] : warning('does not wait for prod/cert-manager-chart'));
  });
});

it('an add-on beside its own chart gets a warning, unless a cluster may have two', () => {
  const { stack, addon, release } = given();
  ['metrics-server', 'kube-state-metrics'].forEach((name) => [release(name), addon(name)]);
  expect(warningsOf(stack)).toEqual(warning('is also installed as a chart by prod/metrics-server-chart'));
});

describe('compute', () => {
  it('that an add-on cannot use gets a warning, until there is some that it can', () => {
    const stackWith = (hasGroup: boolean) => {
      const stack = newStack();
      const cluster = clusterIn(stack, { autoMode: true });
      new Addon(stack, 'Ebs', { cluster, name: EBS });
      if (hasGroup) nodesIn(stack, cluster);
      return stack;
    };
    expect(warningsOf(stackWith(false))).toEqual(warning('the cluster has only Auto Mode'));
    expect(warningsOf(stackWith(true))).toEqual([]);
  });

  it('on Fargate runs no DaemonSet, and a Deployment only in a namespace of its profiles', () => {
    const onFargate = (name: string) => {
      const stack = newStack();
      const cluster = clusterIn(stack);
      new FargateProfile(stack, 'Pods', { cluster, selectors: [{ namespace: 'kube-system' }] });
      new Addon(stack, 'Addon', { cluster, name });
      return stack;
    };
    expect(warningsOf(onFargate('aws-guardduty-agent'))).toEqual(warning('the cluster has only Fargate'));
    expect(() => synth(onFargate('cert-manager'))).toThrow('a FargateProfile for the namespace "cert-manager"');
    expect(warningsOf(onFargate('metrics-server'))).toEqual([]);
  });

  it('of HyperPod, and the keys that its add-ons require, get warnings', () => {
    expect(warningsOf(withAddon('amazon-sagemaker-hyperpod-observability', { identity: 'pod-identity' }))).toEqual([
      ...warning('configuration lacks ampWorkspace'),
      ...warning('works only on SageMaker HyperPod'),
    ]);
  });
});

describe('a core add-on that is off', () => {
  const off = (...keys: string[]) => ({ coreAddons: Object.fromEntries(keys.map((key) => [key, { enabled: false }])) });

  it.each([
    ['kubeProxy', 'kube-proxy', 'no way to any Service'],
    ['coreDns', 'coredns', 'with no DNS'],
  ])('%s gets a warning unless an add-on or a chart takes its place', (key, name, message) => {
    expect(warningsOf(given(off(key)).stack)).toEqual(warning(message));
    for (const way of ['addon', 'release'] as const) {
      const parts = given(off(key));
      parts[way](name);
      expect(warningsOf(parts.stack)).toEqual([]);
    }
  });

  it.each([true, false])('Cilium replaces kube-proxy only if it is told to (%s)', (kubeProxyReplacement) => {
    const { stack, release } = given(off('kubeProxy', 'vpcCni'));
    release('cilium', { providesCni: true, values: { kubeProxyReplacement } });
    expect(warningsOf(stack)).toEqual(kubeProxyReplacement ? [] : warning('no way to any Service'));
  });

  it('is sound under Auto Mode, and for kube-proxy beside an external CNI', () => {
    const stack = newStack();
    clusterIn(stack, { autoMode: true, ...off('kubeProxy', 'coreDns', 'vpcCni') });
    expect(warningsOf(stack)).toEqual([]);
    expect(warningsOf(given({ externalCni: true, ...off('kubeProxy', 'vpcCni') }).stack)).toEqual([]);
  });

  describe("CoreDNS on Karpenter's nodes", () => {
    function stackWith(values: Record<string, unknown>, way: 'addon' | 'release' = 'addon', waits = true) {
      const parts = given(off('coreDns'));
      const karpenter = new Karpenter(parts.stack, 'Karpenter', { cluster: parts.cluster, values });
      const pool = new KarpenterNodePool(parts.stack, 'Pool', { karpenter });
      parts[way]('coredns', { dependsOn: waits ? [pool] : [] });
      return parts.stack;
    }

    it('is refused if Karpenter would need it to start', () => {
      expect(() => synth(stackWith({}))).toThrow(/CoreDNS comes after prod\/Karpenter.*dnsPolicy: 'Default'/);
      expect(warningsOf(stackWith({}, 'release', false))).toEqual(warning("dnsPolicy: 'Default'"));
    });

    it('is sound otherwise', () => {
      const stacks = [
        stackWith({ dnsPolicy: 'Default' }),
        stackWith({ hostNetwork: true }),
        stackWith({}, 'addon', false),
      ];
      expect(stacks.flatMap((stack) => warningsOf(stack))).toEqual([]);
    });
  });
});

describe('settings that the schema lets through', () => {
  const core = (key: string, configuration: object, more = {}) =>
    warningsOf(given({ coreAddons: { [key]: { configuration, ...more } } }).stack);
  const PREFIXES = { prefixDelegation: true };

  it('warns of custom networking with no ENIConfig', () => {
    const env = { AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true' };
    const eniConfig = {
      create: true,
      region: 'eu-west-1',
      subnets: { 'eu-west-1a': { id: 'subnet-0123456789abcdef0' } },
    };
    expect(core('vpcCni', { env })).toEqual(warning('needs an ENIConfig'));
    expect(core('vpcCni', { env, eniConfig })).toEqual([]);
  });

  it('refuses prefixes with no target', () => {
    const env = { WARM_PREFIX_TARGET: '0' };
    expect(() => core('vpcCni', { env }, PREFIXES)).toThrow('env.WARM_PREFIX_TARGET ("0") makes aws-node exit');
    expect(() => core('vpcCni', { env: { ...env, ENABLE_PREFIX_DELEGATION: true } })).toThrow('makes aws-node exit');
    expect(core('vpcCni', { env: { ...env, WARM_IP_TARGET: 5 } }, PREFIXES)).toEqual([]);
    expect(core('vpcCni', { env })).toEqual([]);
  });

  it("knows kube-proxy's modes", () => {
    expect(() => core('kubeProxy', { mode: 'ipvz' })).toThrow('Did you mean "ipvs"?');
    expect(core('kubeProxy', { mode: 'ebpf' })).toEqual(warning('is not one of iptables, ipvs, nftables'));
    expect(core('kubeProxy', { mode: 'nftables' })).toEqual([]);
  });

  it('checks resources', () => {
    const limited = (memory: string, requests?: object) =>
      core('coreDns', { resources: { limits: { memory }, requests } });
    expect(() => limited('512MB')).toThrow('coreDns.configuration.resources.limits.memory ("512MB") is not a quantity');
    expect(() => limited('1Gi', { memory: '2Gi' })).toThrow('is above its limit');
    expect(limited('50Mi')).toEqual(warning('is below the default request, 70Mi'));
    expect([...limited('50Mi', { memory: '50Mi' }), ...limited('512M')]).toEqual([]);
  });

  it('warns of a service account that the add-on does not have', () => {
    const named = (serviceAccountName: string) => warningsOf(withAddon(EBS, { serviceAccountName }));
    expect(named('ebs-csi')).toEqual(warning('Did you mean "ebs-csi-controller-sa"?'));
    expect(named('ebs-csi-controller-sa')).toEqual([]);
    const noneKnown = withAddon('cert-manager', { namespace: 'cert-manager', serviceAccountName: 'cert-manager' });
    expect(warningsOf(noneKnown)).toEqual([]);
  });
});
