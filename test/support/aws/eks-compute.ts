import type * as eks from '@aws-sdk/client-eks';
import { randomUUID } from 'node:crypto';
import { addGroup, checkSize } from './auto-scaling';
import { Departures } from './departures';
import { addEntryIfMissing } from './eks-access';
import {
  DATES,
  type EksOperation,
  find,
  type GroupRecord,
  IN_USE,
  INVALID,
  minorOf,
  type Region,
  UPDATED,
} from './model';
import { elements, refuseIf } from './protocol';

/** Reads the stated version of a launch template, and applies the rules that EKS has for one. */
async function readTemplate(input: Partial<eks.CreateNodegroupRequest>, { account, region }: Region) {
  if (!input.launchTemplate) return {};
  const { id, name, version = '$Default' } = input.launchTemplate;
  const xml = await account.moto.query('ec2', region, 'DescribeLaunchTemplateVersions', {
    ...(id ? { LaunchTemplateId: id } : { LaunchTemplateName: name! }),
    'LaunchTemplateVersion.1': version,
  });
  const read = (element: string) => elements(xml, element)[0];
  const imageId = read('imageId');
  const amiType = input.amiType === 'CUSTOM' ? undefined : input.amiType;
  const beside = amiType ?? input.version ?? input.releaseVersion;
  refuseIf(imageId && beside, INVALID, `You cannot specify ${beside} when the launch template has an image id`);
  refuseIf(input.diskSize, INVALID, 'Disk size must be specified within the launch template');
  refuseIf(input.remoteAccess, INVALID, 'Remote access cannot be specified with a launch template');
  refuseIf(read('iamInstanceProfile'), INVALID, 'The launch template cannot specify an instance profile');
  refuseIf(read('instanceType') && input.instanceTypes, INVALID, 'Instance types are also in the launch template');
  return {
    imageId,
    launchTemplate: { id: read('launchTemplateId'), name: read('launchTemplateName'), version: read('versionNumber') },
  };
}

async function createNodegroup({ clientRequestToken, ...input }: eks.CreateNodegroupRequest, region: Region) {
  const { clusterName, nodegroupName, nodeRole } = input;
  const record = find(region.clusters, clusterName);
  const { cluster, nodegroups, addons, bootstrapped } = record;
  const { imageId, launchTemplate } = await readTemplate(input, region);
  const size = { ...input.scalingConfig } as GroupRecord['size'];
  const version = input.version ?? cluster.version!;
  refuseIf(!/^[0-9A-Za-z][\w-]{0,62}$/.test(nodegroupName!), INVALID, `Invalid node group name ${nodegroupName}`);
  refuseIf(nodegroups.has(nodegroupName!), IN_USE, `NodeGroup already exists with name ${nodegroupName}`);
  refuseIf(version !== cluster.version, INVALID, `A new node group must have the cluster's version, not ${version}`);
  checkScaling(size);
  const hasCni = addons.has('vpc-cni') || bootstrapped || region.account.customCni;
  refuseIf(!hasCni, INVALID, 'NodeCreationFailure: nodes never become ready in a cluster with no CNI');

  const id = randomUUID();
  const name = `eks-${nodegroupName}-${id}`;
  const keys = [
    'k8s.io/cluster-autoscaler/enabled',
    `k8s.io/cluster-autoscaler/${clusterName}`,
    `kubernetes.io/cluster/${clusterName}`,
  ];
  const tags = keys.map((Key, index) => ({ Key, Value: index === 0 ? 'true' : 'owned', PropagateAtLaunch: 'true' }));
  addGroup(region, { AutoScalingGroupName: name }, size, tags);
  addEntryIfMissing(record, nodeRole, input.amiType?.startsWith('WINDOWS') ? 'EC2_WINDOWS' : 'EC2_LINUX');
  const nodegroup: eks.Nodegroup = {
    amiType: imageId ? 'CUSTOM' : 'AL2023_x86_64_STANDARD',
    releaseVersion: imageId ?? region.account.catalog.releaseVersion(version),
    capacityType: 'ON_DEMAND',
    updateConfig: { maxUnavailable: 1 },
    ...(!launchTemplate && { diskSize: 20, instanceTypes: ['t3.medium'] }),
    ...input,
    ...DATES,
    version,
    launchTemplate,
    scalingConfig: size,
    status: 'ACTIVE',
    nodegroupArn: region.arn('eks', `nodegroup/${clusterName}/${nodegroupName}/${id}`),
    resources: { autoScalingGroups: [{ name }] },
  };
  nodegroups.set(nodegroupName!, nodegroup);
  return { nodegroup };
}

function checkScaling(size: GroupRecord['size']): void {
  refuseIf(size.maxSize < 1, INVALID, 'The maximum size must be at least 1');
  checkSize(size, INVALID);
}

async function updateVersion(input: eks.UpdateNodegroupVersionRequest, region: Region) {
  const group = nodegroupOf(input, region);
  const { cluster } = find(region.clusters, input.clusterName);
  const { imageId, launchTemplate } = await readTemplate({ launchTemplate: group.launchTemplate, ...input }, region);
  const wasCustom = group.amiType === 'CUSTOM';
  refuseIf(wasCustom !== Boolean(imageId), INVALID, 'A node group cannot change between its own image and that of EKS');
  // With no version given, EKS takes the cluster's, and its newest image.
  const version = input.version ?? cluster.version!;
  const releaseVersion = imageId ?? input.releaseVersion ?? region.account.catalog.releaseVersion(version);
  refuseIf(minorOf(version) > minorOf(cluster.version), INVALID, `Version ${version} is newer than the cluster's`);
  const older = !imageId && releaseVersion.localeCompare(group.releaseVersion!, 'en', { numeric: true }) < 0;
  refuseIf(older, INVALID, `Release ${releaseVersion} is older than the current ${group.releaseVersion}`);
  Object.assign(group, { version, releaseVersion, launchTemplate, wasForced: input.force });
  return UPDATED;
}

function updateConfig(input: eks.UpdateNodegroupConfigRequest, region: Region) {
  const group = nodegroupOf(input, region);
  if (input.scalingConfig) checkScaling({ ...group.scalingConfig, ...input.scalingConfig } as GroupRecord['size']);
  resize(group, input.scalingConfig, region);

  const labels = Object.entries({ ...group.labels, ...input.labels?.addOrUpdateLabels });
  group.labels = Object.fromEntries(labels.filter(([key]) => !input.labels?.removeLabels?.includes(key)));
  const { addOrUpdateTaints = [], removeTaints = [] } = input.taints ?? {};
  const changed = ({ key, effect }: eks.Taint) =>
    [...addOrUpdateTaints, ...removeTaints].some((each) => each.key === key && each.effect === effect);
  group.taints = [...(group.taints ?? []).filter((taint) => !changed(taint)), ...addOrUpdateTaints];
  group.updateConfig = input.updateConfig ?? group.updateConfig;
  group.nodeRepairConfig = input.nodeRepairConfig ?? group.nodeRepairConfig;
  return UPDATED;
}

function resize(group: eks.Nodegroup, sizes: eks.NodegroupScalingConfig | undefined, region: Region): void {
  const { desiredSize } = group.scalingConfig!;
  Object.assign(group.scalingConfig!, sizes);
  Departures.of(region).record(region.groups.get(group.resources!.autoScalingGroups![0].name!)!, desiredSize!);
}

/** EKS first sets all three sizes to zero, so every node goes at once. */
function deleteNodegroup(input: eks.DeleteNodegroupRequest, region: Region): void {
  resize(nodegroupOf(input, region), { minSize: 0, maxSize: 0, desiredSize: 0 }, region);
  region.groups.delete(nodegroupOf(input, region).resources!.autoScalingGroups![0].name!);
  find(region.clusters, input.clusterName).nodegroups.delete(input.nodegroupName!);
}

function createProfile(input: eks.CreateFargateProfileRequest, region: Region) {
  const { clusterName, fargateProfileName: name } = input;
  const record = find(region.clusters, clusterName);
  refuseIf(record.fargateProfiles.has(name!), IN_USE, `A Fargate profile already exists with name ${name}`);
  refuseIf(input.selectors!.length > 5, INVALID, 'A Fargate profile takes at most five selectors');
  addEntryIfMissing(record, input.podExecutionRoleArn, 'FARGATE_LINUX');
  const fargateProfileArn = region.arn('eks', `fargateprofile/${clusterName}/${name}/0`);
  record.fargateProfiles.set(name!, { ...input, ...DATES, fargateProfileArn, status: 'ACTIVE' });
  return { fargateProfile: record.fargateProfiles.get(name!) };
}

function nodegroupOf({ clusterName, nodegroupName }: eks.DescribeNodegroupRequest, { clusters }: Region) {
  return find(find(clusters, clusterName).nodegroups, nodegroupName);
}

const GROUP = '/clusters/{clusterName}/node-groups/{nodegroupName}';
const PROFILE = '/clusters/{clusterName}/fargate-profiles/{fargateProfileName}';

export const COMPUTE_OPERATIONS = {
  CreateNodegroup: ['POST /clusters/{clusterName}/node-groups', createNodegroup],
  ListNodegroups: [
    'GET /clusters/{clusterName}/node-groups',
    ({ clusterName }, { clusters }) => ({ nodegroups: [...find(clusters, clusterName).nodegroups.keys()] }),
  ],
  DescribeNodegroup: [`GET ${GROUP}`, (input, region) => ({ nodegroup: nodegroupOf(input, region) })],
  UpdateNodegroupVersion: [`POST ${GROUP}/update-version`, updateVersion],
  UpdateNodegroupConfig: [`POST ${GROUP}/update-config`, updateConfig],
  DeleteNodegroup: [`DELETE ${GROUP}`, deleteNodegroup],
  CreateFargateProfile: ['POST /clusters/{clusterName}/fargate-profiles', createProfile],
  DescribeFargateProfile: [
    `GET ${PROFILE}`,
    (input, { clusters }) => ({
      fargateProfile: find(find(clusters, input.clusterName).fargateProfiles, input.fargateProfileName),
    }),
  ],
  DeleteFargateProfile: [
    `DELETE ${PROFILE}`,
    (input, { clusters }) => void find(clusters, input.clusterName).fargateProfiles.delete(input.fargateProfileName),
  ],
} satisfies Record<string, EksOperation>;
