// A node class, whether it stands alone or belongs to one pool.
import type { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ClusterContext } from '../../context/context';
import { type Checks, show } from '../../core/checks';
import { type DataMap, isMap, merge, valueAt } from '../../core/data';
import { resolved } from '../../core/expression';
import { choose, matches, replaced } from '../../core/logic';
import { derivedPrefix } from '../../core/names';
import type { Dependency } from '../../core/resource';
import { installObjects } from '../../helm/objects';
import type { InstalledRelease } from '../../helm/release';
import { resolveImage, variantFor } from '../../nodes/image-lookup';
import { maxPodsWithPrefixes } from '../../nodes/instance-types';
import { isOwnImage } from '../../nodes/node-image';
import type { MachineOptions } from '../../nodes/node-options';
import { type NodeSpec, resolveNodeSpec, userDataOf } from '../../nodes/node-spec';
import { checkOtherNodes } from '../../nodes/other-nodes';
import { fittedToCluster } from '../../nodes/pod-density';
import { grantSystemsManager } from '../../nodes/systems-manager';
import { typeNeeds } from '../../nodes/type-needs';
import { type UsedRole, useNodeRole } from '../../nodes/use-node-role';
import type { OsFamily } from '../../os/family';
import { sourceOfConfig } from '../../os/raw-kubelet';
import { checkMachine, checkSubnetCount, machineSpec } from './class-object';
import { refuseReplacedProps } from './class-spec';
import { withInheritedTags } from './class-tags';
import { keepCredentials } from './edit-rules';
import { type Installation, claimObject, grantsIn } from './installation';
import { type ClassHardware, type PoolClass, removalSeconds } from './pool-class';

/** What AWS advises with prefix delegation for any instance of under 30 vCPUs. */
const MAX_PODS_WITH_PREFIXES = 110;

export interface ClassRequest {
  readonly name: string;
  readonly options: MachineOptions & { readonly instanceProfile?: string };
  readonly raw?: DataMap;
  /** The prop that holds `raw`, for messages. */
  readonly rawProp: string;
  /** The hardware of the one pool that uses the class. */
  readonly hardware?: ClassHardware;
  readonly instanceTypes?: string[];
}

/** What pools know of their class. */
export interface InstalledClass extends ClassHardware, PoolClass {
  /** The `KarpenterNodeClass`, or the pool whose own class it is. */
  readonly owner: Construct;
  readonly installation: Installation;
  readonly os: OsFamily;
  readonly usesEfa: boolean;
  /** Whether Karpenter picks the image for each instance type itself, so that any hardware will do. */
  readonly hasAlias: boolean;
}

/** A class whose props are checked. `install` creates it, once the construct's other checks are done. */
export interface PlannedClass extends InstalledClass {
  install(scope: Construct, after?: readonly Dependency[]): InstalledRelease;
}

export function planClass(
  checks: Checks,
  context: ClusterContext,
  installation: Installation,
  request: ClassRequest,
): PlannedClass {
  const { name, options, raw = {}, instanceTypes } = request;
  const stated = resolveNodeSpec(checks, context, options, {
    maxPodsWithPrefixes: () => (instanceTypes ? maxPodsWithPrefixes(instanceTypes) : MAX_PODS_WITH_PREFIXES),
  });
  const node = fittedToCluster(checks, context, stated, instanceTypes, 'pool');
  const userData = userDataOf(checks, node, 'karpenter');
  const alias = aliasIn(raw);
  const hardware =
    request.hardware ?? standingHardware(node, options, alias === undefined && 'amiSelectorTerms' in raw);
  const kinds = hardware.architectures.map((architecture) => ({ architecture, accelerator: hardware.accelerator }));
  checkMachine(checks, installation.dialect, options, node);
  checkRaw(checks, request, node, alias, userData);
  if (!raw.amiSelectorTerms) {
    kinds.forEach((kind) => variantFor(checks, node, kind));
    checks.require(
      !isOwnImage(node.image) || kinds.length <= 1,
      () => 'image is for one architecture, but the pool admits x86_64 and arm64. Use one pool for each.',
    );
  }
  checks.require(
    !options.instanceProfile || options.role !== undefined,
    () =>
      `instanceProfile (${show(options.instanceProfile)}) needs role, the role inside it, which must join the cluster and be passed by the controller. State it.`,
  );
  const gracePeriodsSeconds: number[] = [];
  const install = (scope: Construct, after: readonly Dependency[] = []): InstalledRelease => {
    const releaseName = claimObject(checks, context, 'EC2NodeClass', name);
    checks.done();
    if (!raw.securityGroupSelectorTerms) {
      checkOtherNodes(context, options.securityGroupIds);
    }
    const { role, dependencies } = roleOf(checks, context, installation, node);
    grantSystemsManager(checks, role, node.systemsManager);
    const images = (raw.amiSelectorTerms ? [] : kinds).map((kind) =>
      resolveImage(scope, `Image-${kind.architecture}`, context, node, kind),
    );
    const made = options.instanceProfile ? undefined : ownProfile(scope, context, installation, role.name, node);
    const instanceProfile = options.instanceProfile ?? made;
    const access = instanceProfile ? { instanceProfile } : { role: role.name };
    const spec = merge(machineSpec(node, images), access, { userData }, raw);
    const release = installObjects(scope, 'EC2NodeClass', context, {
      name: releaseName,
      rollBack: false,
      objects: [
        {
          apiVersion: 'karpenter.k8s.aws/v1',
          kind: 'EC2NodeClass',
          metadata: { name },
          spec: withInheritedTags(scope, context.aws, spec),
        },
      ],
      stage: 'nodePools',
      after: [installation.release, ...after],
      timeoutSeconds: removalSeconds(gracePeriodsSeconds),
      dependsOn: [...dependencies, grant(checks, context, installation, role.arn, spec)],
      checks,
    });
    keepCredentials(checks.scope, context, { role, hasOwnProfile: made !== undefined });
    return release;
  };
  return {
    ...hardware,
    name,
    owner: checks.scope,
    dialect: installation.dialect,
    ref: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name },
    installation,
    os: node.os,
    isWindows: node.os.isWindows,
    usesEfa: node.boot.usesEfa || itemsOf(raw.networkInterfaces).some((each) => each.interfaceType === 'efa-only'),
    hasReservation: Boolean(node.capacityReservation ?? raw.capacityReservationSelectorTerms),
    subnetIds: raw.subnetSelectorTerms || raw.associatePublicIPAddress ? undefined : node.subnetIds,
    hasAlias: alias !== undefined,
    typeNeeds: typeNeeds(context, withOwnImage(stated, raw), sourceOfConfig('spec.kubelet', raw.kubelet)),
    gracePeriodsSeconds,
    install,
  };
}

export function aliasIn(raw: DataMap = {}): string | undefined {
  return itemsOf(raw.amiSelectorTerms)[0]?.alias as string | undefined;
}

/** Raw terms other than an alias may select any image, so what the system's own images lack is only in doubt. */
function withOwnImage(node: NodeSpec, raw: DataMap): NodeSpec {
  return raw.amiSelectorTerms && aliasIn(raw) === undefined
    ? { ...node, boot: { ...node.boot, hasCustomImage: true } }
    : node;
}

function itemsOf(list: unknown): DataMap[] {
  return Array.isArray(list) ? list.filter(isMap) : [];
}

/** A class that any pool may use has an image for each architecture that AWS publishes. */
function standingHardware(node: NodeSpec, options: ClassRequest['options'], hasOwnTerms: boolean): ClassHardware {
  const { architecture: stated, accelerator = 'none' } = options;
  const hasArm =
    hasOwnTerms ||
    (!isOwnImage(node.image) && node.os.variant({ architecture: 'arm64', accelerator }, node.boot.cluster.version));
  return { architectures: stated ? [stated] : hasArm ? ['x86_64', 'arm64'] : ['x86_64'], accelerator };
}

function checkRaw(checks: Checks, request: ClassRequest, node: NodeSpec, alias?: string, userData?: string): void {
  const { options, raw = {}, rawProp } = request;
  refuseReplacedProps(checks, rawProp, raw, options);
  if (!raw.subnetSelectorTerms) {
    checkSubnetCount(checks, node);
  }
  checks.require(
    !alias || alias.startsWith(`${node.os.karpenterAmiFamily.toLowerCase()}@`),
    () =>
      `${rawProp}.amiSelectorTerms[0].alias (${show(alias)}) is not for os (${node.os.name}). State the matching os.`,
  );
  checks.require(
    !userData || !raw.userData,
    () => `The scripts or settings of os would have no effect beside ${rawProp}.userData. Keep one.`,
  );
  checks.require(
    !raw.amiFamily || raw.userData !== undefined,
    () => `${rawProp}.amiFamily ("Custom") leaves joining the cluster to you. Add ${rawProp}.userData.`,
  );
}

function roleOf(checks: Checks, context: ClusterContext, installation: Installation, node: NodeSpec): UsedRole {
  const { role, createAccessEntry, os } = node;
  const isKarpenters = !os.isWindows && (!role || isKarpentersRole(context, installation, role.arn));
  if (isKarpenters && createAccessEntry !== undefined) {
    checks.refuse(
      `createAccessEntry (${createAccessEntry}) has no effect on Karpenter's nodeRole. Set it on Karpenter.`,
    );
    checks.done();
  }
  return isKarpenters
    ? { role: installation.nodeRole, dependencies: [] }
    : useNodeRole(checks, context, { kind: 'Karpenter', isWindows: os.isWindows, role, createAccessEntry });
}

function isKarpentersRole({ scope }: ClusterContext, { nodeRole }: Installation, roleArn: string): boolean {
  return resolved(scope, roleArn) === resolved(scope, nodeRole.arn);
}

/** The controller makes profiles itself, but only if it reaches IAM, and only under a path of its own. */
function ownProfile(
  scope: Construct,
  { aws }: ClusterContext,
  { isIsolated }: Installation,
  role: string,
  { tags }: NodeSpec,
): string | undefined {
  const path = aws.settings.iamPath;
  const config = { namePrefix: derivedPrefix(scope, 64), role, path, tags };
  return isIsolated || (path ?? '/') !== '/'
    ? aws.resource<typeof IamInstanceProfile>(scope, 'InstanceProfile', 'aws_iam_instance_profile', config).text('name')
    : undefined;
}

/** Extends the controller's policy to the role, the keys and the parameters that a spec names. */
function grant(
  checks: Checks,
  context: ClusterContext,
  installation: Installation,
  roleArn: string,
  spec: DataMap,
): Dependency {
  const { aws } = context;
  const grants = grantsIn(context, installation);
  const found = (list: unknown, path: string): string[] =>
    itemsOf(list).flatMap((item) => (valueAt(item, path) as string | undefined) ?? []);
  const parameterArn = (name: string): string =>
    choose(matches(name, /^arn:/), name, aws.arn('ssm', `parameter/${replaced(name, /^\//, '')}`));
  const needs = {
    role: isKarpentersRole(context, installation, roleArn) ? [] : [roleArn],
    key: found(spec.blockDeviceMappings, 'ebs.kmsKeyID'),
    parameter: found(spec.amiSelectorTerms, 'ssmParameter').map(parameterArn),
  };
  for (const [kind, arns] of Object.entries(needs) as [keyof typeof needs, string[]][]) {
    arns.forEach((arn) => grants.add(kind, arn));
    if (arns.length > 0 && !installation.ownRoleName && TerraformStack.of(installation.construct) !== aws.stack) {
      checks.warn(
        `Karpenter's role was made elsewhere, and its policyJson does not cover this stack. Allow it to use the ${kind} ${show(arns[0])}.`,
      );
    }
  }
  return grants;
}
