import type { EksFargateProfile } from '@cdktf/provider-aws/lib/eks-fargate-profile';
import type { IResolvable } from 'cdktf';
import { Construct } from 'constructs';
import { claimEntry } from '../access/access';
import { CORE_DNS_POD, ipv6CniStatements } from '../addons/addon-catalog';
import { coreDnsOf } from '../addons/core-dns';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import type { Pod } from '../context/compute';
import type { ClusterContext } from '../context/context';
import { awsId, eksName, tags } from '../core/aws-readers';
import { Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { nonEmpty } from '../core/data';
import { existsOnlyIf } from '../core/existence';
import { deferred, hcl, source } from '../core/expression';
import { held } from '../core/held';
import { importsAlso } from '../core/imports';
import { derivedName, withoutPrefix } from '../core/names';
import { originOf } from '../core/origin';
import {
  listOf,
  literal,
  mapOf,
  readProps,
  refined,
  required,
  scalar,
  stringList,
  struct,
  text,
} from '../core/readers';
import { knownByTraits } from '../core/renames';
import type { Dependency, Resource } from '../core/resource';
import { holdsToken, isToken } from '../core/tokens';
import { trustService } from '../iam/policy';
import { Role, type IRole, roleReference } from '../iam/role';
import { checkTrust } from '../iam/trust';
import type { StringMap } from '../kubernetes/metadata';
import { type FargateLoggingOptions, fargateLogging } from './fargate-log-router';
import { requestLogging } from './fargate-logging';
import { outlastGroups } from './retirement';

/** Which pods run on Fargate. Any part may hold the wildcards `*` and `?`. */
export interface FargateSelector {
  /** The pods' namespace. */
  readonly namespace: string;

  /**
   * Labels, all of which a pod must have. AWS's default quota is five.
   * @default - every pod of the namespace
   */
  readonly labels?: Record<string, string | number | boolean | IResolvable>;
}

/** Props of `FargateProfile`. */
export interface FargateProfileProps extends ComponentProps {
  /** The cluster whose pods run on Fargate. */
  readonly cluster: ICluster;

  /** A pod that matches any of these runs on Fargate. AWS's default quota is five. */
  readonly selectors: FargateSelector[];

  /**
   * The profile's name. EKS cannot edit a profile, so it must change whenever the selectors, subnets or role do.
   * @default - derived from the construct's path and from those
   */
  readonly name?: string;

  /**
   * The subnets for the pods. They must be private.
   * @default - the cluster's
   */
  readonly subnetIds?: string[];

  /**
   * A pod execution role made elsewhere.
   * @default - one role for all profiles
   */
  readonly role?: IRole;

  /**
   * Sends pods' logs to CloudWatch Logs. Fargate has one setting for the whole cluster, so it holds for every profile.
   * @default - no logs, unless another profile asks for them
   */
  readonly logging?: boolean | FargateLoggingOptions;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

const labelPattern = text({ pattern: /^[\w./*?-]+$/, expected: 'a label, which may hold * and ?', maxLength: 127 });

const PROPS = struct<FargateProfileProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  selectors: required(
    listOf(
      struct<FargateSelector>({
        namespace: required(
          text({
            pattern: /^[a-z0-9*?]([a-z0-9*?-]*[a-z0-9*?])?$/,
            expected: 'a namespace, which may hold * and ?',
            maxLength: 63,
          }),
        ),
        labels: mapOf(labelPattern, refined(scalar, labelPattern)),
      }),
      { min: 1 },
    ),
  ),
  name: literal(eksName),
  subnetIds: stringList(awsId('subnet'), { min: 1 }),
  role: roleReference,
  logging: fargateLogging,
  tags,
});

const CORE_DNS_SELECTOR = { namespace: CORE_DNS_POD.namespace, labels: { 'k8s-app': 'kube-dns' } };

/** Runs the selected pods on Fargate. In a cluster with no other compute, CoreDNS gets a profile too. */
export class FargateProfile extends Component {
  /** The pod execution role. */
  public readonly role: IRole;

  /** The profile's name. */
  public readonly name: string;

  public constructor(scope: Construct, id: string, props: FargateProfileProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const context = contextOf(options.cluster, this);
    if (options.role) {
      checkTrust(checks, 'role', options.role, 'eks-fargate-pods');
      claimEntry(checks, context, 'role', options.role.arn, 'MADE_BY_EKS');
    }
    if (options.name) {
      context.state.claim(
        checks,
        `Fargate profile ${options.name}`,
        (holder) => `name (${show(options.name)}) is also that of ${holder}. Choose another.`,
      );
    }
    checks.done();

    knownByTraits(this, 'Fargate profile', options.selectors);
    const ownRole = options.role ? undefined : sharedRole(context);
    this.role = options.role ?? sharedRole(context);
    importsAlso(this, () => ownRole);
    requestLogging({ checks, context, logging: options.logging, ownRole });
    const profile: Profile = {
      path: originOf(this),
      name: options.name,
      selectors: options.selectors,
      roleArn: this.role.arn,
      subnetIds: options.subnetIds ?? context.facts.subnetIds,
      dependency: ownRole,
      tags: options.tags,
    };
    const resource = createProfile(this, context, { ...profile, after: this._after }, checks);
    this.name = resource.text('fargate_profile_name');
    const nodesFor = (pod: Pod): number =>
      options.selectors.some((selector) => selects(selector, pod)) ? Infinity : 0;
    context.state.compute.add({ construct: this, kind: 'fargate', resource, nodesFor });
    outlastGroups(context);
    context.shared('CoreDnsOnFargate', (childId) => coreDnsProfile(context, childId)).push(profile);
  }
}

interface Profile extends Pick<FargateProfileProps, 'name' | 'selectors' | 'tags'> {
  readonly path: string;
  readonly roleArn: string;
  readonly subnetIds: string[];
  /** The role and its policies, if they are ours. */
  readonly dependency?: Dependency;
  readonly after?: Dependency[];
}

/**
 * Declares CoreDNS's profile, and returns the list for the stack's other profiles. It has one address whichever
 * of them come and go, and borrows the role and subnets of the first by path.
 */
function coreDnsProfile(context: ClusterContext, id: string): Profile[] {
  const profiles: Profile[] = [];
  const lender = (): Profile => profiles.reduce((first, each) => (each.path < first.path ? each : first));
  const surelySelects = (selector: FargateSelector): boolean =>
    !holdsToken(selector) && selects(selector, CORE_DNS_POD);
  const scope = new Construct(context.scope, id);
  existsOnlyIf(
    scope,
    () =>
      coreDnsOf(context)?.isOnFargateIn(context) === true &&
      !profiles.some(({ selectors }) => selectors.some(surelySelects)),
  );
  createProfile(scope, context, {
    selectors: [CORE_DNS_SELECTOR],
    roleArn: deferred(() => lender().roleArn).text,
    subnetIds: deferred(() => lender().subnetIds).list,
    dependency: { addresses: () => lender().dependency?.addresses() ?? [] },
  });
  return profiles;
}

function createProfile(
  scope: Construct,
  context: ClusterContext,
  props: Omit<Profile, 'path'>,
  checks?: Checks,
): Resource<typeof EksFargateProfile> {
  const { roleArn, subnetIds } = props;
  const selector = props.selectors.map(({ namespace, labels }) => ({
    namespace,
    labels: nonEmpty(labels as StringMap),
  }));
  // A profile cannot be edited, and deleting one evicts its pods. With a new name its successor can come first.
  const fingerprint = hcl`substr(sha256(jsonencode([${roleArn}, sort(${subnetIds}), ${selector}])), 0, 8)`;
  const profile = context.aws.resource<typeof EksFargateProfile>(
    scope,
    'Resource',
    'aws_eks_fargate_profile',
    {
      clusterName: context.facts.nameOnceCreated,
      fargateProfileName: props.name ?? `${withoutPrefix('eks-', derivedName(scope, 50))}-${fingerprint}`,
      podExecutionRoleArn: roleArn,
      subnetIds,
      selector,
      tags: props.tags,
    },
    { checks, createBeforeDestroy: true, dependsOn: [props.dependency] },
  );
  if (props.name) {
    // The record of a name holds the first settings that it had.
    held(scope, 'Settings', [props.name], fingerprint.text).ensure(
      hcl`(${source('self.input')} == ${fingerprint})`,
      `selectors, subnetIds or role have changed, which replaces the profile, and its successor cannot share the name ${show(props.name)}. Change or remove name too.`,
    );
  }
  context.roster.join(profile, { stage: 'compute', after: props.after });
  return profile;
}

function sharedRole(context: ClusterContext): Role {
  return context.shared('FargateRole', (id) => {
    const { aws, facts, state } = context;
    const fromThisCluster = { ArnLike: { 'aws:SourceArn': aws.arn('eks', `fargateprofile/${facts.name}/*`) } };
    const role = new Role(new Construct(context.scope, id), 'Role', aws, {
      trust: [trustService('eks-fargate-pods.amazonaws.com', ['sts:AssumeRole'], fromThisCluster)],
      trustee: 'eks-fargate-pods',
      awsPolicies: ['AmazonEKSFargatePodExecutionRolePolicy'],
    });
    role.addPolicy('CniIpv6', ipv6CniStatements(aws), () => state.isIpv6);
    return role;
  });
}

/** What synth cannot see counts as a match. */
export function selects({ namespace, labels = {} }: FargateSelector, pod: Pod): boolean {
  const fits = (pattern: unknown, value: unknown): boolean =>
    isToken(pattern) ||
    isToken(value) ||
    new RegExp(`^${String(pattern).replace(/\./g, '\\.').replace(/\?/g, '.').replace(/\*+/g, '.*')}$`).test(
      String(value),
    );
  const hasLabel = ([key, value]: [string, unknown]): boolean =>
    !pod.labels || Object.entries(pod.labels).some((label) => fits(key, label[0]) && fits(value, label[1]));
  return fits(namespace, pod.namespace) && Object.entries(labels).every(hasLabel);
}
