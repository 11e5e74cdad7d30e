// An edit for every row of the edit table.
import { KmsKey } from '@cdktf/provider-aws/lib/kms-key';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import { DataResource, type TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { join } from 'node:path';
import { KEY_ARN, roleNamed } from '../clusters';
import { configMap } from '../releases';
import { SUBNET_IDS } from '../stack';
import type { Given, Props, Sample, Subject } from './subject';

const constructing = (type: any) => (stack: TerraformStack, id: string, props: any) => new type(stack, id, props);
const statements = [{ actions: ['s3:ListBucket'], resources: ['*'] }];
const managedPolicyArns = ['arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess'];
const tags = { tags: { edited: 'yes' } };
const dependsOn: Sample = ({ once }) => ({ dependsOn: [once('First', (stack, id) => new DataResource(stack, id))] });
const otherRole: Sample = ({ role }) => [{ role: role('a') }, { role: role('b') }];
const taints = [{ key: 'example.com/edited', effect: 'NoSchedule' }];
const oneZone = { subnetIds: [SUBNET_IDS[0]] };

const MACHINE: Subject['samples'] = {
  os: { os: eks.OperatingSystem.bottlerocket() },
  image: { image: eks.NodeImage.release('v20260601') },
  imageRevision: { imageRevision: 'next' },
  architecture: { architecture: 'arm64', instanceTypes: ['m7g.large'] },
  accelerator: { accelerator: 'nvidia' },
  metadataHopLimit: { metadataHopLimit: 2 },
  diskSizeGiB: { diskSizeGiB: 40 },
  disk: { disk: { iops: 4000 } },
  extraVolumes: { extraVolumes: [{ deviceName: '/dev/xvdf', sizeGiB: 10 }] },
  instanceStoreRaid: { instanceStoreRaid: true },
  kubelet: { kubelet: { maxPods: 20 } },
  role: otherRole,
  createAccessEntry: ({ role }) => [{ role: role() }, { role: role(), createAccessEntry: false }],
  subnetIds: oneZone,
  securityGroupIds: { securityGroupIds: ['sg-0123456789abcdef0'] },
  placementGroup: { placementGroup: 'close' },
  capacityReservation: { capacityReservation: { id: 'cr-0123456789abcdef0' } },
  efaInterfaces: [oneZone, { ...oneZone, efaInterfaces: 1 }],
  tags,
};

const withEfa = { ...oneZone, instanceTypes: ['m6id.32xlarge'] };

const NODE: Subject['samples'] = { ...MACHINE, labels: { labels: { edited: 'yes' } }, taints: { taints } };

const GROUP: Subject['samples'] = {
  ...NODE,
  instanceTypes: { instanceTypes: ['m7i.large'] },
  minSize: { minSize: 2 },
  maxSize: { maxSize: 4 },
  initialSize: { initialSize: 2 },
  desiredSize: { desiredSize: 2 },
  capacityType: { capacityType: 'spot' },
  name: ({ id }) => [{ name: `${id}-a` }, { name: `${id}-b` }],
  maxUnavailable: { maxUnavailable: 2 },
  maxUnavailablePercentage: { maxUnavailablePercentage: 50 },
  nodeRepair: { nodeRepair: true },
  efaInterfaces: [withEfa, { ...withEfa, efaInterfaces: 1 }],
  createKeyGrant: ({ once }) => {
    const disk = { kmsKeyArn: once('Key', (stack, id) => new KmsKey(stack, id)).arn };
    return [{ disk, createKeyGrant: false }, { disk }];
  },
  dependsOn,
};

const groupProps = ({ cluster }: Given) => ({ cluster, instanceTypes: ['m6id.large'], minSize: 1, maxSize: 3 });
const ofSpot = (edit: Props): Sample => [{ capacityType: 'spot' }, { capacityType: 'spot', ...edit }];
const profile = (name: string) => `arn:aws:iam::123456789012:instance-profile/${name}`;

export const GROUP_SUBJECTS: Record<string, Subject> = {
  ManagedNodeGroup: {
    declare: constructing(eks.ManagedNodeGroup),
    props: groupProps,
    samples: {
      ...GROUP,
      createAccessEntry: ({ role }) => {
        const windows = { role: role(), os: eks.OperatingSystem.windows(), instanceTypes: ['m6i.large'] };
        return [windows, { ...windows, createAccessEntry: false }];
      },
    },
  },
  SelfManagedNodeGroup: {
    declare: constructing(eks.SelfManagedNodeGroup),
    props: groupProps,
    samples: {
      ...GROUP,
      maxUnavailable: null,
      nodeRepair: null,
      onDemandBaseSize: ofSpot({ onDemandBaseSize: 1 }),
      onDemandPercentage: ofSpot({ onDemandPercentage: 50 }),
      capacityRebalance: ofSpot({ capacityRebalance: false }),
      instanceRefresh: { instanceRefresh: false },
      warmPool: { warmPool: { minSize: 1 } },
      drain: [{ drain: false }, {}],
      drainTimeoutSeconds: { drainTimeoutSeconds: 200 },
      instanceProfileArn: ({ role }) => [
        { role: role(), instanceProfileArn: profile('a') },
        { role: role(), instanceProfileArn: profile('b') },
      ],
    },
  },
  FargateProfile: {
    declare: constructing(eks.FargateProfile),
    props: ({ cluster }) => ({ cluster, selectors: [{ namespace: 'jobs' }] }),
    samples: {
      name: { name: 'jobs' },
      selectors: { selectors: [{ namespace: 'batch' }] },
      subnetIds: oneZone,
      role: otherRole,
      tags,
    },
  },
  NodeRole: {
    declare: constructing(eks.NodeRole),
    props: ({ cluster }) => ({ cluster }),
    samples: {
      name: [{ name: 'nodes-a' }, { name: 'nodes-b' }],
      managedPolicyArns: { managedPolicyArns },
      statements: { statements },
      systemsManager: { systemsManager: true },
      cniPolicy: { cniPolicy: true },
      windows: { windows: true },
      createAccessEntry: { createAccessEntry: false },
      servicePrincipal: { servicePrincipal: 'ssm.amazonaws.com' },
      tags,
    },
  },
};

const CLASS: Subject['samples'] = {
  ...MACHINE,
  role: ({ once, cluster }) =>
    ['RoleA', 'RoleB'].map((name) => ({
      role: once(name, (stack, id) => new eks.NodeRole(stack, id, { cluster })),
    })) as [Props, Props],
  name: ({ id }) => ({ name: `${id.toLowerCase()}-b` }),
  instanceProfile: ({ role }) => [{ role: role() }, { role: role(), instanceProfile: 'own' }],
};

export const POOL_SUBJECTS: Record<string, Subject> = {
  KarpenterNodePool: {
    declare: constructing(eks.KarpenterNodePool),
    props: ({ karpenter }) => ({ karpenter }),
    samples: {
      ...NODE,
      ...CLASS,
      accelerator: { accelerator: 'nvidia', instanceTypes: ['g6.xlarge'] },
      capacityReservation: { capacityReservation: { id: 'cr-0123456789abcdef0' }, instanceTypes: ['m7i.large'] },
      instanceTypes: { instanceTypes: ['m7i.large'] },
      capacityTypes: { capacityTypes: ['spot'] },
      requirements: { requirements: [{ key: 'topology.kubernetes.io/zone', operator: 'In', values: ['eu-west-1a'] }] },
      limits: { limits: { cpu: 10 } },
      weight: { weight: 10 },
      replicas: [{ replicas: 1 }, { replicas: 2 }],
      disruption: { disruption: { consolidateAfter: '5m' } },
      expireAfter: { expireAfter: '100h' },
      terminationGracePeriod: { terminationGracePeriod: '2h' },
      startupTaints: { startupTaints: taints },
      annotations: { annotations: { edited: 'yes' } },
      nodeClass: ({ once, karpenter }) => ({
        nodeClass: once('Shared', (stack, id) => new eks.KarpenterNodeClass(stack, id, { karpenter })),
      }),
      spec: { spec: { weight: 5 } },
      nodeClassSpec: { nodeClassSpec: { detailedMonitoring: true } },
    },
  },
  KarpenterNodeClass: {
    declare: constructing(eks.KarpenterNodeClass),
    props: ({ karpenter }) => ({ karpenter }),
    samples: { ...CLASS, architecture: { architecture: 'arm64' }, spec: { spec: { detailedMonitoring: true } } },
  },
};

const IDENTITY: Subject['samples'] = {
  namespace: { namespace: 'other' },
  serviceAccountName: ({ id }) => ({ serviceAccountName: `${id.toLowerCase()}-b` }),
  identity: { identity: 'irsa' },
  role: ({ role }) => ({ role: role() }),
};

const RELEASE: Subject['samples'] = {
  values: { values: { podAnnotations: { edited: 'yes' } } },
  sensitiveValues: { sensitiveValues: { podLabels: { edited: 'yes' } } },
  wait: { wait: false },
  rollBack: { rollBack: false },
  timeoutSeconds: { timeoutSeconds: 300 },
};

const OWN_RELEASE: Subject['samples'] = {
  ...RELEASE,
  chart: { chart: { path: join(__dirname, '../../formats/1/everything/chart') } },
  values: { values: { objects: [configMap('edited')] } },
  name: ({ id }) => ({ name: `${id.toLowerCase()}-b` }),
  namespace: { namespace: 'other' },
  createNamespace: { createNamespace: true },
  providesCni: { providesCni: true },
  sensitiveValuesYaml: { sensitiveValuesYaml: 'edited: yes' },
  dependsOn,
};

const mirror = { imageRepository: 'example.com/mirror' };
const EBS = { name: 'aws-ebs-csi-driver', serviceAccountName: undefined };
const S3 = { name: 'aws-mountpoint-s3-csi-driver', serviceAccountName: undefined };
const objectsChart = { path: join(__dirname, '../../../charts/objects') };
const week = (to: string) => [{ days: ['Mon'], from: '07:00', to }];
const target = (name: string, given: Given) =>
  given.once(`For${given.id}${name}`, (stack, id) => new eks.ManagedNodeGroup(stack, id, groupProps(given)));
const ofPool =
  (edit: (given: Given) => Props): Sample =>
  (given) => {
    const pool = given.once(`For${given.id}`, (stack, id) => {
      return new eks.KarpenterNodePool(stack, id, {
        karpenter: given.karpenter,
        taints: [{ key: id, effect: 'NoSchedule' }],
      });
    });
    const targets = [target('A', given), pool];
    return [{ targets }, { targets, ...edit(given) }];
  };

export const WORKLOAD_SUBJECTS: Record<string, Subject> = {
  AccessEntry: {
    declare: constructing(eks.AccessEntry),
    props: ({ cluster, id }) => ({ cluster, principalArn: roleNamed(id).arn, access: 'view' }),
    samples: {
      principalArn: ({ id }) => ({ principalArn: roleNamed(`${id}-b`).arn }),
      access: { access: 'edit' },
      policyName: { access: undefined, policyName: 'AmazonEKSAdminViewPolicy' },
      namespaces: { namespaces: ['team'] },
      kubernetesGroups: { kubernetesGroups: ['team'] },
    },
  },
  WorkloadIdentity: {
    declare: constructing(eks.WorkloadIdentity),
    props: ({ cluster, id }) => ({ cluster, namespace: 'team', serviceAccountName: id.toLowerCase() }),
    samples: {
      ...IDENTITY,
      statements: { statements },
      managedPolicyArns: { managedPolicyArns },
      roleName: ({ id }) => ({ roleName: id }),
      tags,
    },
  },
  Addon: {
    declare: constructing(eks.Addon),
    props: ({ cluster, id }) => ({ cluster, name: id, serviceAccountName: id.toLowerCase() }),
    samples: {
      ...IDENTITY,
      name: { name: 'another-add-on' },
      version: { version: 'v1.35.0-eksbuild.1' },
      configuration: { configuration: { edited: true } },
      configurationText: { configurationText: 'edited: true' },
      hasOwnRole: { hasOwnRole: false, serviceAccountName: undefined },
      podIdentityRoles: ({ role }) => ({ podIdentityRoles: { other: role().arn } }),
      statements: { statements },
      managedPolicyArns: { managedPolicyArns },
      bucketArns: [
        { ...S3, bucketArns: ['arn:aws:s3:::a'] },
        { ...S3, bucketArns: ['arn:aws:s3:::b'] },
      ],
      preserve: { preserve: true },
      roleName: ({ id }) => ({ roleName: id }),
      tags,
      dependsOn,
    },
  },
  HelmRelease: {
    declare: constructing(eks.HelmRelease),
    props: ({ cluster }) => ({ cluster, chart: objectsChart }),
    samples: OWN_RELEASE,
  },
  HelmController: {
    declare: constructing(eks.HelmController),
    props: ({ cluster }) => ({ cluster, chart: objectsChart }),
    samples: {
      ...IDENTITY,
      ...OWN_RELEASE,
      statements: { statements },
      managedPolicyArns: { managedPolicyArns },
      roleName: ({ id }) => ({ roleName: id }),
      serviceAccountPath: { serviceAccountPath: 'controller.serviceAccount' },
      podPath: [{ identity: 'irsa' }, { identity: 'irsa', podPath: 'controller' }],
      imageRepository: mirror,
      imageRepositoryPath: [mirror, { ...mirror, imageRepositoryPath: 'image.name' }],
      tags,
    },
  },
  KarpenterControllerRole: {
    declare: constructing(eks.KarpenterControllerRole),
    props: ({ cluster, id }) => ({ cluster, nodeRole: roleNamed('nodes'), serviceAccountName: id.toLowerCase() }),
    samples: {
      ...IDENTITY,
      nodeRole: { nodeRole: roleNamed('other') },
      interruptionQueueArn: { interruptionQueueArn: 'arn:aws:sqs:eu-west-1:123456789012:queue' },
      podLabels: { podLabels: { edited: 'yes' } },
      version: { version: '1.6.0' },
      roleName: ({ id }) => ({ roleName: id }),
      tags,
    },
  },
  KarpenterInterruptionQueue: {
    declare: constructing(eks.KarpenterInterruptionQueue),
    props: ({ cluster }) => ({ cluster }),
    samples: { name: { name: 'interruptions' }, tags },
  },
  Turndown: {
    declare: constructing(eks.Turndown),
    props: (given) => ({ targets: [target('A', given)], timeZone: 'UTC', uptime: week('19:00') }),
    samples: {
      targets: (given) => ({ targets: [target('A', given), target('B', given)] }),
      timeZone: { timeZone: 'Asia/Tokyo' },
      uptime: { uptime: week('20:00') },
      downtime: { downtime: [{ from: '2027-12-24', to: '2027-12-27' }] },
      leaveRunning: ({ cluster }) => ({ leaveRunning: [cluster] }),
      alarmActions: { alarmActions: ['arn:aws:sns:eu-west-1:123456789012:team'] },
      role: ({ role }) => ({ role: role() }),
      jobRole: ofPool(({ role }) => ({ jobRole: role() })),
      image: ofPool(() => ({ image: 'example.com/node:24' })),
      tags,
    },
  },
};

const CONTROLLER: Subject['samples'] = {
  ...IDENTITY,
  ...RELEASE,
  imageRepository: mirror,
  chart: { chart: { version: '99.0.0' } },
};

const controller = (type: unknown, samples: Subject['samples'] = {}): Subject => ({
  declare: constructing(type),
  props: ({ cluster }) => ({ cluster }),
  samples: { ...CONTROLLER, ...samples },
});

const edited = { edited: 'yes' };

/** A cluster has one of each. */
export const CONTROLLER_SUBJECTS: Record<string, Subject> = {
  ClusterAutoscaler: controller(eks.ClusterAutoscaler, {
    values: { values: { replicaCount: 2 } },
    podAnnotations: { podAnnotations: edited },
    deploymentAnnotations: { deploymentAnnotations: edited },
    serviceAccountAnnotations: { serviceAccountAnnotations: edited },
    extraArgs: { extraArgs: { 'scan-interval': '30s' } },
    priorities: { priorities: { 10: ['.*'] } },
    imageTag: { imageTag: 'v1.36.9' },
  }),
  LoadBalancerController: controller(eks.LoadBalancerController),
  NodeTerminationHandler: controller(eks.NodeTerminationHandler),
  Karpenter: {
    ...controller(eks.Karpenter),
    props: ({ cluster }) => ({ cluster, nodeRole: roleNamed('karpenter-nodes') }),
    samples: {
      ...CONTROLLER,
      chart: { chart: { path: join(__dirname, '../e2e/charts/karpenter') } },
      crdChart: { crdChart: { path: join(__dirname, '../e2e/charts/karpenter-crd') } },
      version: { version: '1.14.2' },
      nodeRole: { nodeRole: roleNamed('other') },
      createAccessEntry: { createAccessEntry: false },
      interruptionHandling: { interruptionHandling: false },
      interruptionQueue: { interruptionQueue: { name: 'own', arn: 'arn:aws:sqs:eu-west-1:123456789012:own' } },
      takeOver: { takeOver: true },
      isolatedVpc: { isolatedVpc: true },
      dependsOn,
      tags,
    },
  },
  Addon: {
    declare: constructing(eks.Addon),
    props: ({ cluster }) => ({ cluster, ...EBS }),
    samples: { defaultStorageClass: { defaultStorageClass: false }, kmsKeyArn: { kmsKeyArn: KEY_ARN } },
  },
};

const otherRegion: Sample = ({ once }) => ({
  provider: once('Ohio', (stack, id) => new AwsProvider(stack, id, { alias: 'ohio', region: 'us-east-2' })),
});

const ANY_CLUSTER: Subject['samples'] = {
  name: { name: 'other' },
  tags,
  volatileTagKeys: ({ stack }) => {
    (stack.allProviders().find((each) => each instanceof AwsProvider) as AwsProvider).defaultTags = [
      { tags: { build: '7' } },
    ];
    return { volatileTagKeys: ['build'] };
  },
  permissionsBoundary: { permissionsBoundary: 'arn:aws:iam::123456789012:policy/boundary' },
  iamPath: { iamPath: '/other/' },
  provider: otherRegion,
  helmProvider: ({ once }) => ({
    helmProvider: once('Helm', (stack, id) => new HelmProvider(stack, id, { alias: 'own' })),
  }),
};

const hybridNodes = { nodeCidrs: ['10.80.0.0/16'], podCidrs: ['10.85.0.0/16'] };
const autoMode = { defaultStorageClass: false };

export const CLUSTER: Subject = {
  declare: constructing(eks.Cluster),
  props: () => ({ name: 'prod', version: '1.35', subnetIds: SUBNET_IDS, kmsKeyArn: KEY_ARN, hybridNodes, autoMode }),
  samples: {
    ...ANY_CLUSTER,
    version: { version: '1.36' },
    subnetIds: { subnetIds: [...SUBNET_IDS, 'subnet-0ccccccccccccccc3'] },
    admins: { admins: [roleNamed('admin').arn] },
    deployers: { deployers: [roleNamed('deployer').arn] },
    publicAccess: { publicAccess: false },
    publicAccessCidrs: { publicAccessCidrs: ['203.0.113.0/24'] },
    publicAccessCidrsIncludeNodes: { publicAccessCidrsIncludeNodes: true },
    privateAccess: { privateAccess: false },
    privateAccessCidrs: { privateAccessCidrs: ['10.9.0.0/16'] },
    securityGroupIds: { securityGroupIds: ['sg-0123456789abcdef0'] },
    ipFamily: { ipFamily: 'ipv6', hybridNodes: undefined },
    serviceCidr: { serviceCidr: '172.21.0.0/16' },
    coreAddons: { coreAddons: { coreDns: { replicas: 3 }, vpcCni: { networkPolicy: true } } },
    'coreAddons.vpcCni.prefixDelegation': { coreAddons: { vpcCni: { prefixDelegation: true } } },
    externalCni: { externalCni: false },
    externalNodes: { externalNodes: true },
    cniHasOwnRole: { cniHasOwnRole: false },
    createOidcProvider: { createOidcProvider: true },
    createLogGroup: { createLogGroup: false },
    controlPlaneTags: { controlPlaneTags: edited },
    nodeSecurityGroupId: { nodeSecurityGroupId: 'sg-0123456789abcdef9' },
    kmsKeyArn: { kmsKeyArn: undefined },
    logTypes: { logTypes: ['audit'] },
    logRetentionDays: { logRetentionDays: 30 },
    logKmsKeyArn: { logKmsKeyArn: KEY_ARN },
    supportPolicy: { supportPolicy: 'standard' },
    deletionProtection: { deletionProtection: true },
    zonalShift: { zonalShift: true },
    hybridNodes: { hybridNodes: { ...hybridNodes, role: roleNamed('hybrid') } },
    'hybridNodes.nodeCidrs': { hybridNodes: { ...hybridNodes, nodeCidrs: ['10.81.0.0/16'] } },
    'hybridNodes.podCidrs': { hybridNodes: { ...hybridNodes, podCidrs: ['10.86.0.0/16'] } },
    autoMode: { autoMode: false },
    'autoMode.storageKmsKeyArn': { autoMode: { ...autoMode, storageKmsKeyArn: KEY_ARN } },
    'autoMode.nodeRole': { autoMode: { ...autoMode, nodeRole: roleNamed('other') } },
    role: { role: roleNamed('other') },
    dependsOn,
  },
};

const oidcProvider = (id: string) => `arn:aws:iam::123456789012:oidc-provider/oidc.example.com/id/${id}`;

const EXISTING: Subject['samples'] = {
  ...ANY_CLUSTER,
  podIdentityAgent: { podIdentityAgent: false },
  oidcProviderArn: { oidcProviderArn: oidcProvider('2') },
  cniHasOwnRole: { cniHasOwnRole: true },
  prefixDelegation: { prefixDelegation: true },
};

/** `Cluster.fromName` takes the same props, and gives them the same meaning. */
export const DESCRIBED_CLUSTER: Subject = {
  declare: (stack, id, props) => eks.Cluster.fromAttributes(stack, id, props),
  props: () => ({
    name: 'prod',
    version: '1.35',
    endpoint: 'https://a.example.com',
    certificateAuthority: 'QQ==',
    serviceCidr: '172.20.0.0/16',
    securityGroupId: 'sg-0123456789abcdef0',
    subnetIds: SUBNET_IDS,
    oidcProviderArn: oidcProvider('1'),
  }),
  samples: {
    ...EXISTING,
    version: { version: '1.36' },
    endpoint: { endpoint: 'https://b.example.com' },
    certificateAuthority: { certificateAuthority: 'Qg==' },
    serviceCidr: { serviceCidr: '172.21.0.0/16' },
    ipFamily: { ipFamily: 'ipv6', serviceCidr: 'fd12:3456:789a::/108' },
    securityGroupId: { securityGroupId: 'sg-0123456789abcdef1' },
    subnetIds: oneZone,
    vpcId: { vpcId: 'vpc-0123456789abcdef0' },
  },
};

export const NETWORK: Subject = {
  declare: constructing(eks.Network),
  props: () => ({}),
  samples: {
    cidr: { cidr: '10.1.0.0/16' },
    zoneCount: { zoneCount: 3 },
    zones: { zones: ['eu-west-1b', 'eu-west-1a'] },
    natGateways: { natGateways: 'per-zone' },
    externalEgress: { externalEgress: true, publicSubnets: true },
    publicSubnets: { externalEgress: true, publicSubnets: false },
    assignPublicIps: { assignPublicIps: true },
    dualStack: { dualStack: true },
    endpoints: { endpoints: true },
    extraEndpoints: { extraEndpoints: ['secretsmanager'] },
    flowLogBucketArn: { flowLogBucketArn: 'arn:aws:s3:::flow-logs' },
    tags,
    privateSubnetTags: { privateSubnetTags: edited },
    publicSubnetTags: { publicSubnetTags: edited },
    provider: otherRegion,
  },
};
