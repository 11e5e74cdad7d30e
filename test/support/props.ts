import type { TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { ALL_SAMPLES, declareEverything } from './everything';
import { SUBNET_IDS, newStack } from './stack';

export type Build = (stack: TerraformStack, edit: (props: any) => unknown) => unknown;

const EXISTING = {
  name: 'prod',
  version: '1.36',
  endpoint: 'https://example.eks.amazonaws.com',
  certificateAuthority: 'Q0E=',
  serviceCidr: '172.20.0.0/16',
  securityGroupId: 'sg-0123',
  subnetIds: SUBNET_IDS,
  oidcProviderArn: 'arn:aws:iam::123456789012:oidc-provider/oidc.example.com/id/1',
  vpcId: 'vpc-0123',
};
export const GROUP = { instanceTypes: ['m6i.large'], minSize: 1, maxSize: 2 };

export const existing = (stack: TerraformStack) => eks.Cluster.fromAttributes(stack, 'Cluster', EXISTING);
/** A cluster's props show in what is declared on it. */
const used = (stack: TerraformStack, cluster: eks.ICluster) => {
  new eks.SelfManagedNodeGroup(stack, 'Nodes', { cluster, ...GROUP });
  new eks.WorkloadIdentity(stack, 'Irsa', { cluster, namespace: 'a', serviceAccountName: 'a', identity: 'irsa' });
  new eks.LoadBalancerController(stack, 'Balancer', { cluster });
};
const withOs =
  (name: keyof typeof eks.OperatingSystem): Build =>
  (stack, edit) =>
    new eks.SelfManagedNodeGroup(stack, 'Nodes', {
      cluster: existing(stack),
      ...GROUP,
      drain: false,
      image: eks.NodeImage.custom('ami-0123'),
      os: (eks.OperatingSystem[name] as any)(edit({})),
    });

/** A way to declare each construct, and each set of options, with edited props. */
export const BUILDS: Record<string, Build> = {
  Cluster: (stack, edit) => {
    const coreAddons = { vpcCni: {}, kubeProxy: {}, coreDns: {}, podIdentityAgent: {} };
    const props = {
      version: '1.36',
      subnetIds: SUBNET_IDS,
      coreAddons,
      autoMode: {},
      hybridNodes: { nodeCidrs: ['10.80.0.0/16'] },
    };
    new eks.ManagedNodeGroup(stack, 'Nodes', {
      ...GROUP,
      cluster: new eks.Cluster(stack, 'Cluster', edit(props) as any),
    });
  },
  'Cluster.fromName': (stack, edit) =>
    used(stack, eks.Cluster.fromName(stack, 'Cluster', edit({ name: 'prod', version: '1.36' }) as any)),
  'Cluster.fromAttributes': (stack, edit) =>
    used(stack, eks.Cluster.fromAttributes(stack, 'Cluster', edit({ ...EXISTING }) as any)),
  ...Object.fromEntries(
    (['amazonLinux2023', 'amazonLinux2', 'bottlerocket', 'windows'] as const).map((name) => [
      `OperatingSystem.${name}`,
      withOs(name),
    ]),
  ),
  ...Object.fromEntries(
    Object.entries(ALL_SAMPLES).map(([id, { type }]): [string, Build] => [
      `${type.name} ${id}`,
      (stack, edit) =>
        declareEverything(stack, existing(stack), {
          ids: [id],
          edit: (each, props) => (each === id ? edit(props) : props),
        }),
    ]),
  ),
};

const isPlain = (value: any) => Array.isArray(value) || (value && Object.getPrototypeOf(value) === Object.prototype);

/** Every prop that the construct asks for, at any depth that its sample reaches. */
export function propsOf(build: Build): string[][] {
  const paths = new Map<string, string[]>();
  const watched = (value: any, path: string[]): unknown =>
    !isPlain(value)
      ? value
      : new Proxy(value, {
          get(target, key) {
            const isProp =
              typeof key === 'string' && (Object.hasOwn(target, key) ? key !== 'length' : !(key in target));
            if (!isProp || ['resolve', 'fqn'].includes(key)) return target[key];
            paths.set([...path, key].join('.'), [...path, key]);
            return watched(target[key], [...path, key]);
          },
        });
  build(newStack(), (props) => watched(props, []));
  return [...paths.values()];
}
