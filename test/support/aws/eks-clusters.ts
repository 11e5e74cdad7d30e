import type * as eks from '@aws-sdk/client-eks';
import { randomBytes } from 'node:crypto';
import { serveAutoMode } from './auto-mode';
import { capacityOf } from './capacity';
import { addAdmin, isAdmin } from './eks-access';
import {
  type ClusterRecord,
  DATES,
  type EksOperation,
  find,
  IN_USE,
  INVALID,
  minorOf,
  notFound,
  type Region,
  UPDATED,
} from './model';
import { elements, refuseIf } from './protocol';

async function createCluster(input: eks.CreateClusterRequest, region: Region) {
  const { name, clientRequestToken, bootstrapSelfManagedAddons, ...settings } = input;
  refuseIf(region.clusters.has(name!), IN_USE, `Cluster already exists with name: ${name}`);
  refuseIf(!/^1\.\d\d$/.test(input.version!), INVALID, `unsupported Kubernetes version ${input.version}`);
  refuseIf(input.resourcesVpcConfig!.subnetIds!.length < 2, INVALID, 'Subnets must be in at least two zones');

  const kubernetes = await region.account.newKubernetes(
    (principal) => isAdmin(record, principal),
    capacityOf(() => record, region),
  );
  const cidr =
    input.kubernetesNetworkConfig?.ipFamily === 'ipv6'
      ? { serviceIpv6Cidr: 'fd12:3456:789a::/108' }
      : { serviceIpv4Cidr: '172.20.0.0/16' };
  const id = randomBytes(16).toString('hex').toUpperCase();
  const cluster: eks.Cluster = {
    upgradePolicy: { supportType: 'EXTENDED' },
    deletionProtection: false,
    ...settings,
    ...DATES,
    name,
    arn: region.arn('eks', `cluster/${name}`),
    status: 'ACTIVE',
    platformVersion: 'eks.1',
    endpoint: kubernetes.endpoint,
    certificateAuthority: { data: kubernetes.certificateAuthority },
    identity: { oidc: { issuer: `https://oidc.eks.${region.region}.${region.dnsSuffix}/id/${id}` } },
    // EKS never says whether the creator was made an admin.
    accessConfig: { authenticationMode: input.accessConfig?.authenticationMode ?? 'CONFIG_MAP' },
    kubernetesNetworkConfig: { ipFamily: 'ipv4', ...cidr, ...input.kubernetesNetworkConfig },
    resourcesVpcConfig: {
      publicAccessCidrs: ['0.0.0.0/0'],
      ...input.resourcesVpcConfig,
      ...(await addSecurityGroup(input, region)),
    },
  };
  const record: ClusterRecord = {
    cluster,
    kubernetes,
    bootstrapped: bootstrapSelfManagedAddons ?? true,
    poolNodes: [],
    nodegroups: new Map(),
    fargateProfiles: new Map(),
    addons: new Map(),
    accessEntries: new Map(),
    associations: new Map(),
    capabilities: new Map(),
    identityProviders: new Map(),
  };
  region.clusters.set(name!, record);
  if (input.computeConfig?.enabled) await serveAutoMode(record, region);
  if (input.accessConfig?.bootstrapClusterCreatorAdminPermissions ?? true) {
    addAdmin(record, region.account.callerArn(region.region));
  }
  return { cluster };
}

/** Makes the cluster's security group in the VPC of its subnets, or in the default VPC if they are placeholders. */
async function addSecurityGroup({ name, resourcesVpcConfig }: eks.CreateClusterRequest, { account, region }: Region) {
  const ec2 = (action: string, input: Record<string, string>) => account.moto.query('ec2', region, action, input);
  const where = (filter: string, value: string) => ({ 'Filter.1.Name': filter, 'Filter.1.Value.1': value });
  const vpcId =
    elements(await ec2('DescribeSubnets', where('subnet-id', resourcesVpcConfig!.subnetIds![0])), 'vpcId')[0] ??
    elements(await ec2('DescribeVpcs', where('is-default', 'true')), 'vpcId')[0];
  const group = { GroupName: `eks-cluster-sg-${name}`, GroupDescription: 'Made by EKS', VpcId: vpcId };
  return { vpcId, clusterSecurityGroupId: elements(await ec2('CreateSecurityGroup', group), 'groupId')[0] };
}

function updateVersion({ name, version }: eks.UpdateClusterVersionRequest, region: Region) {
  const { cluster, nodegroups } = find(region.clusters, name);
  const message = `Unsupported Kubernetes minor version update from ${cluster.version} to ${version}`;
  refuseIf(minorOf(version) !== minorOf(cluster.version) + 1, INVALID, message);
  const behind = [...nodegroups.values()].find(
    (group) => group.amiType !== 'CUSTOM' && group.version !== cluster.version,
  );
  refuseIf(behind, INVALID, `Nodegroup ${behind?.nodegroupName} must be updated to match the cluster's version first`);
  cluster.version = version;
  return UPDATED;
}

/** The VPCs and zones of those subnets that exist. */
async function placesOf(subnetIds: string[], { account, region }: Region): Promise<string> {
  const values = subnetIds.map((id, index) => [`Filter.1.Value.${index + 1}`, id]);
  const filter = { 'Filter.1.Name': 'subnet-id', ...Object.fromEntries(values) };
  const xml = await account.moto.query('ec2', region, 'DescribeSubnets', filter);
  return [...new Set([...elements(xml, 'vpcId'), ...elements(xml, 'availabilityZone')])].sort().join();
}

async function updateConfig({ name, clientRequestToken, ...input }: eks.UpdateClusterConfigRequest, region: Region) {
  const { cluster } = find(region.clusters, name);
  refuseIf(Object.keys(input).length === 0, INVALID, 'The type for cluster update was not provided');
  if (input.resourcesVpcConfig?.subnetIds?.length) {
    const [first, next] = await Promise.all(
      [cluster, input].map((each) => placesOf(each.resourcesVpcConfig!.subnetIds!, region)),
    );
    refuseIf(first !== next, INVALID, `Subnets must be in the VPC and the exact zones of the cluster: ${first}`);
  }
  if (input.accessConfig) {
    const [was, now] = [cluster, input].map((each) => each.accessConfig!.authenticationMode!);
    const modes = ['CONFIG_MAP', 'API_AND_CONFIG_MAP', 'API'];
    const message = `Unsupported authentication mode update from ${was} to ${now}`;
    refuseIf(modes.indexOf(now) !== modes.indexOf(was) + 1, INVALID, message);
  }
  const resourcesVpcConfig = { ...cluster.resourcesVpcConfig, ...input.resourcesVpcConfig };
  const kubernetesNetworkConfig = { ...cluster.kubernetesNetworkConfig, ...input.kubernetesNetworkConfig };
  Object.assign(cluster, input, { resourcesVpcConfig, kubernetesNetworkConfig });
  return UPDATED;
}

function encrypt({ clusterName, encryptionConfig }: eks.AssociateEncryptionConfigRequest, region: Region) {
  const { cluster } = find(region.clusters, clusterName);
  refuseIf(cluster.encryptionConfig, INVALID, 'Encryption is already enabled');
  cluster.encryptionConfig = encryptionConfig;
  return UPDATED;
}

async function deleteCluster({ name }: eks.DeleteClusterRequest, { clusters, account, region }: Region) {
  const { cluster, nodegroups, fargateProfiles, capabilities, kubernetes } = find(clusters, name);
  refuseIf(cluster.deletionProtection, 'InvalidRequestException', 'Cluster has deletion protection enabled');
  refuseIf(nodegroups.size + fargateProfiles.size > 0, IN_USE, 'Cluster has nodegroups or Fargate profiles attached');
  refuseIf(capabilities.size > 0, IN_USE, 'Cluster has capabilities attached');
  const GroupId = cluster.resourcesVpcConfig!.clusterSecurityGroupId!;
  await account.moto.query('ec2', region, 'DeleteSecurityGroup', { GroupId });
  await kubernetes.stop();
  clusters.delete(name!);
  // After any other answer the provider watches for half a minute that the cluster stays gone.
  throw notFound(`cluster named ${name}`);
}

function tagsOf(arn: string, { clusters }: Region): Record<string, string> {
  const things = [...clusters.values()].flatMap(({ cluster, kubernetes, bootstrapped, poolNodes, ...parts }) => [
    cluster,
    ...Object.values(parts).flatMap((part) => [...part.values()] as any[]),
  ]);
  const keys = [
    'arn',
    'nodegroupArn',
    'fargateProfileArn',
    'addonArn',
    'accessEntryArn',
    'associationArn',
    'identityProviderConfigArn',
  ];
  const thing = things.find((each) => keys.some((key) => each[key] === arn));
  if (!thing) throw notFound(arn);
  return (thing.tags ??= {});
}

export const CLUSTER_OPERATIONS = {
  CreateCluster: ['POST /clusters', createCluster],
  ListClusters: ['GET /clusters', (_, { clusters }) => ({ clusters: [...clusters.keys()] })],
  DescribeCluster: ['GET /clusters/{name}', ({ name }, { clusters }) => ({ cluster: find(clusters, name).cluster })],
  UpdateClusterVersion: ['POST /clusters/{name}/updates', updateVersion],
  UpdateClusterConfig: ['POST /clusters/{name}/update-config', updateConfig],
  AssociateEncryptionConfig: ['POST /clusters/{clusterName}/encryption-config/associate', encrypt],
  DescribeUpdate: ['GET /clusters/{name}/updates/{updateId}', () => UPDATED],
  DeleteCluster: ['DELETE /clusters/{name}', deleteCluster],
  ListTagsForResource: [
    'GET /tags/{resourceArn}',
    ({ resourceArn }, region) => ({ tags: tagsOf(resourceArn, region) }),
  ],
  TagResource: [
    'POST /tags/{resourceArn}',
    ({ resourceArn, tags }, region) => void Object.assign(tagsOf(resourceArn, region), tags),
  ],
  UntagResource: [
    'DELETE /tags/{resourceArn}',
    ({ resourceArn, tagKeys }, region) => [tagKeys].flat().forEach((key) => delete tagsOf(resourceArn, region)[key]),
  ],
} satisfies Record<string, EksOperation>;
