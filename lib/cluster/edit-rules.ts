// Edits that EKS cannot make to a running cluster. Most are judged against the live cluster, which also knows what EKS
// has changed by itself, and by the planned values, so that those set on the provider's own object count too.
import type { DataAwsEksNodeGroup } from '@cdktf/provider-aws/lib/data-aws-eks-node-group';
import type { DataAwsEksNodeGroups } from '@cdktf/provider-aws/lib/data-aws-eks-node-groups';
import { keepVolumeKey } from '../addons/volume-key';
import { type LiveCluster, comparableAtPlan, isKnownAtPlan } from '../context/live-cluster';
import { show } from '../core/checks';
import { type Expression, hcl, source } from '../core/expression';
import { Memory } from '../core/memory';
import { originInStack } from '../core/origin';
import { createData } from '../core/resource';
import { knownSubnets } from '../core/subnets';
import { minorOf } from '../kubernetes/version';
import { refuseChangeOfMode } from './authentication-mode';
import type { ClusterProps } from './cluster-props';
import type { ClusterResource, ControlPlane } from './control-plane';

const RESTORE = 'Restore it, or declare a second Cluster and move the workloads there.';

/** A setting that is for the cluster's whole life. Its expressions are lists, which are empty where it is not set. */
interface FixedSetting {
  readonly prop: string;
  /** Of `cluster`, which is the live or the planned one. */
  readonly values: string;
  readonly stated?: string;
  /** Whether a plan may leave it out, which then keeps it or lawfully ends it. */
  readonly mayBeOmitted?: boolean;
}

export function refuseHarmfulEdits(live: LiveCluster, controlPlane: ControlPlane, props: ClusterProps): void {
  const { resource, role, autoMode } = controlPlane;
  const nodeRole = autoMode?.nodePools.length ? autoMode.nodeRole : undefined;
  resource.keep(
    'name',
    (was, now) =>
      `name ("${now}") was "${was}", and EKS cannot rename a cluster. State name: "${was}", or declare a second Cluster and move the workloads there.`,
  );
  live.aws.keepRegion(resource);
  Memory.of(live).waitFor(resource);
  const settings: FixedSetting[] = [
    { prop: 'role', values: '[cluster.role_arn]', stated: role.arn },
    { prop: 'ipFamily', values: 'cluster.kubernetes_network_config[*].ip_family' },
    {
      prop: 'autoMode.nodeRole',
      values: 'cluster.compute_config[*].node_role_arn',
      stated: nodeRole?.arn,
      mayBeOmitted: true,
    },
    {
      prop: 'serviceCidr',
      values: 'cluster.kubernetes_network_config[*].service_ipv4_cidr',
      stated: props.serviceCidr,
      mayBeOmitted: true,
    },
  ];
  settings.filter((each) => each.stated || !each.mayBeOmitted).forEach((each) => keepSetting(live, resource, each));
  keepRoleSource(live, 'role', props.role?.arn);
  if (nodeRole) {
    keepRoleSource(live, 'autoMode.nodeRole', autoMode?.isNodeRoleOurs ? undefined : nodeRole.arn);
  }
  if (autoMode && controlPlane.ownRole) {
    keepVolumeKey(live.cluster, 'autoMode.storageKmsKeyArn', autoMode.storageKmsKeyArn);
  }
  keepKey(live, resource, props);
  keepVpc(live, resource, props);
  keepHybridRanges(live, resource);
  refuseSwitchesLeftOn(resource, props);
  refuseChangeOfMode(live, resource, props.authenticationMode);
  refuseVersionJump(live, resource, props.version);
}

function valuesOf(clusters: Expression, values: string): Expression {
  return hcl`sort(compact(flatten([for cluster in ${clusters} : ${source(values)}])))`;
}

function listed(values: Expression): string {
  return hcl`coalesce(join(", ", formatlist("\"%s\"", ${values})), "none")`.text;
}

const PLANNED = source('[self]');

function keepSetting(live: LiveCluster, cluster: ClusterResource, { prop, values, stated }: FixedSetting): void {
  const [was, now] = [valuesOf(live.found, values), valuesOf(PLANNED, values)];
  cluster.ensure(
    hcl`alltrue([for value in ${was} : contains(${now}, value)])`,
    `${prop} (${listed(now)}) was ${listed(was)}, and EKS cannot change that of a running cluster. ${RESTORE}`,
  );
  refuseNewResource(live, prop, was, stated);
}

/**
 * A condition on a value that only the apply knows would wait until then, when the old role or key may be gone.
 * A `count` cannot wait. It fails with Terraform's words and its own address, so the id holds the remedy.
 */
function refuseNewResource(live: LiveCluster, prop: string, was: Expression, stated?: string): void {
  if (stated !== undefined && live.isNameKnown && !isKnownAtPlan(live, stated)) {
    const id = `${prop.replace('.', '-')}-of-a-running-cluster-cannot-change-to-a-new-resource-restore-it`;
    createData(live, id, {}, { exists: () => hcl`anytrue([for value in ${was} : value != ${stated}])` });
  }
}

/** The ARN of a role that is yet to be made is not known at plan, but whose it is, is. */
function keepRoleSource(live: LiveCluster, prop: string, stated?: string): void {
  const cluster = live.cluster;
  const memory = Memory.of(cluster);
  const now = stated === undefined ? 'the role that the cluster makes' : 'a role made elsewhere';
  const was = memory.first(`${prop} of ${originInStack(cluster)}`, now);
  memory.ensure(
    cluster,
    hcl`(${was} == ${now})`,
    `${prop} (${now}) was ${was}, and EKS cannot change that of a running cluster. ${RESTORE}`,
  );
}

/** A key can be added. The live cluster's description does not have it. */
function keepKey(live: LiveCluster, cluster: ClusterResource, { kmsKeyArn }: ClusterProps): void {
  const message = (was: string, now: string): string =>
    `kmsKeyArn (${now}) was ${was}, which EKS goes on using for as long as the cluster lives. ${RESTORE}`;
  const keys = valuesOf(PLANNED, 'cluster.encryption_config[*].provider[*].key_arn');
  cluster.keepUnlessStated('encryption_config', hcl`(length(${keys}) == 0)`, message(listed(keys), 'none'));
  if (kmsKeyArn === undefined) {
    return;
  }
  cluster.keep('encryption_config[0].provider[0].key_arn', (was, now) => message(`"${was}"`, `"${now}"`));
  // The ARN of a key that is yet to be made is not known at plan, but where it comes from is.
  const memory = Memory.of(live);
  const now = comparableAtPlan(live, kmsKeyArn);
  const was = memory.first(`key of ${originInStack(live.cluster)}`, now);
  if (now !== kmsKeyArn) {
    const remedy = `If it is the same key under another address, apply once with -replace=${memory.address}.`;
    memory.ensure(live.cluster, hcl`(${was} == ${now})`, `${message(was.text, now)} ${remedy}`);
  }
}

/** Subnets made elsewhere are judged with their zones. */
function keepVpc(live: LiveCluster, cluster: ClusterResource, props: ClusterProps): void {
  const [own] = knownSubnets(props.controlPlaneSubnetIds ?? []);
  const subnet = own ?? knownSubnets(props.subnetIds)[0];
  if (subnet) {
    const was = valuesOf(live.found, 'cluster.vpc_config[*].vpc_id');
    cluster.ensure(
      hcl`alltrue([for value in ${was} : value == ${subnet.vpcId}])`,
      `${own ? 'controlPlaneSubnetIds' : 'subnetIds'} are in ${subnet.network.node.path} ("${subnet.vpcId}"), but were in ${listed(was)}, and a cluster cannot leave its VPC. ${RESTORE}`,
    );
    refuseNewResource(live, 'VPC', was, subnet.vpcId);
  }
}

/** EKS can change these, but the provider would replace the cluster. */
function keepHybridRanges(live: LiveCluster, cluster: ClusterResource): void {
  for (const kind of ['node', 'pod']) {
    const values = `cluster.remote_network_config[*].remote_${kind}_networks[*].cidrs`;
    const [was, now] = [valuesOf(live.found, values), valuesOf(PLANNED, values)];
    cluster.ensure(
      hcl`alltrue([for cluster in ${live.found} : join(",", ${was}) == join(",", ${now})])`,
      `hybridNodes.${kind}Cidrs (${listed(now)}) was ${listed(was)}, and the AWS provider would replace the cluster to change it. ` +
        'Change it with `aws eks update-cluster-config --remote-network-config` first, and then here.',
    );
  }
}

/** The provider turns neither off when its block is left out, and partitions that lack them take no block. */
function refuseSwitchesLeftOn(cluster: ClusterResource, props: ClusterProps): void {
  for (const [prop, block] of [
    ['autoMode', 'compute_config'],
    ['zonalShift', 'zonal_shift_config'],
  ] as const) {
    if (props[prop] === undefined) {
      cluster.keepUnlessStated(
        block,
        source(`!anytrue(self.${block}[*].enabled)`),
        `${prop} (left out) was true, and would stay so${prop === 'autoMode' ? ' without its roles' : ''}. To turn it off, state ${prop}: false. Otherwise restore it.`,
      );
    }
  }
}

function refuseVersionJump(live: LiveCluster, cluster: ClusterResource, version: string): void {
  const was = hcl`join("", ${live.found}[*].version)`.text;
  const stepTo = (target: string): Expression => hcl`(${minorOf(target)} - ${minorOf(source('cluster.version').text)})`;
  const planned = source('self.version').text;
  cluster.ensure(
    hcl`alltrue([for cluster in ${live.found} : ${stepTo(planned)} >= 0])`,
    `version (${show(version)}) is older than the cluster, which runs "${was}". It cannot go back, and EKS upgrades it by itself when support ends. State "${was}".`,
  );
  cluster.ensure(
    hcl`alltrue([for cluster in ${live.found} : ${stepTo(planned)} <= 1])`,
    `version (${show(version)}) is more than one step from "${was}", which the cluster runs. Raise it by one minor in each apply.`,
  );
  if (isKnownAtPlan(live, version)) {
    const behind = groupsBehind(
      live,
      hcl`[for cluster in ${live.described} : cluster.name if ${stepTo(version)} == 1]`,
    );
    cluster.ensure(
      hcl`(length(${behind}) == 0)`,
      `version (${show(version)}) cannot follow "${was}" while the managed groups ${listed(behind)} run an older one. Apply version: "${was}" first, which upgrades them.`,
    );
  }
}

/** Read only in the plan of an upgrade. EKS does not know the version of a stated image. */
function groupsBehind(live: LiveCluster, upgrading: Expression): Expression {
  const lists = live.aws.resource<typeof DataAwsEksNodeGroups>(
    live,
    'UpgradingGroupNames',
    'data.aws_eks_node_groups',
    { clusterName: source('each.key').text },
    { forEach: hcl`toset(${upgrading})` },
  );
  const groups = live.aws.resource<typeof DataAwsEksNodeGroup>(
    live,
    'UpgradingGroups',
    'data.aws_eks_node_group',
    { clusterName: source('dirname(each.key)').text, nodeGroupName: source('basename(each.key)').text },
    {
      forEach: hcl`toset(flatten([for name, list in ${lists.attribute('')} : formatlist("%s/%s", name, list.names)]))`,
    },
  );
  return hcl`flatten([for cluster in ${live.found} : [for group in ${groups.attribute('')} : group.node_group_name if group.cluster_name == cluster.name && group.ami_type != "CUSTOM" && group.version != cluster.version]])`;
}
