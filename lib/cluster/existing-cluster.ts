import type { DataAwsEksAddon } from '@cdktf/provider-aws/lib/data-aws-eks-addon';
import type { DataAwsEksCluster } from '@cdktf/provider-aws/lib/data-aws-eks-cluster';
import type { DataAwsIamOpenidConnectProvider } from '@cdktf/provider-aws/lib/data-aws-iam-openid-connect-provider';
import type { Construct } from 'constructs';
import { refuseFormerOwner } from '../access/deployers';
import { POD_NETWORK_FIELDS, type PodNetworkOptions, statedCni } from '../addons/cni-settings';
import { ClusterBase } from '../context/cluster-base';
import { ClusterContext } from '../context/context';
import type { ClusterFacts } from '../context/facts';
import { ClusterState } from '../context/state';
import { Aws } from '../core/aws';
import { arn, awsId, cidr, eksName } from '../core/aws-readers';
import { Checks, show } from '../core/checks';
import { hcl, source } from '../core/expression';
import { and, choose, equal, matches, not, replaced } from '../core/logic';
import { Memory } from '../core/memory';
import { originInStack } from '../core/origin';
import { type Fields, choice, flag, readProps, required, stringList, struct, text } from '../core/readers';
import { type Resource, createData, enforceRules } from '../core/resource';
import { willBe } from '../core/tokens';
import { POD_IDENTITY_AGENT } from '../identity/identity';
import { warnIfUnsupported } from '../kubernetes/version';
import { ISSUER_URL, apiEndpoint, attributesOf, oidcOf } from './attributes';
import { COMMON_CLUSTER_FIELDS, type CommonClusterProps } from './shared-props';

/** Props of `Cluster.fromName`. */
export interface ClusterLookupProps extends CommonClusterProps, PodNetworkOptions {
  /** The cluster's name. */
  readonly name: string;

  /**
   * Whether the cluster runs the Pod Identity agent. With false, IRSA becomes the default.
   * @default - assumed; with `fromName` the plan fails if the add-on is needed and missing
   */
  readonly podIdentityAgent?: boolean;

  /**
   * The ARN of the cluster's IAM OIDC provider, which IRSA needs.
   * @default - with `fromName`, looked up if it is needed; with `fromAttributes`, IRSA is refused
   */
  readonly oidcProviderArn?: string;

  /**
   * Whether the cluster's CNI has a role of its own, so that node roles need not carry its policy.
   * @default false
   */
  readonly cniHasOwnRole?: boolean;

  /**
   * Whether the cluster's CNI gives nodes address prefixes. Their `maxPods` follows.
   * @default false
   */
  readonly prefixDelegation?: boolean;

  /**
   * The security group that nodes get in place of the cluster's: that of its present nodes, if they have another.
   * @default - the cluster's; with `fromName` the plan fails if that would reach none of the present nodes
   */
  readonly nodeSecurityGroupId?: string;
}

/** Props of `Cluster.fromAttributes`. */
export interface ClusterAttributes extends ClusterLookupProps {
  /** The URL of the API server. */
  readonly endpoint: string;

  /** The API server's certificate authority, in base64 as EKS gives it. */
  readonly certificateAuthority: string;

  /** The range that services get their addresses from. This is not the VPC's range. */
  readonly serviceCidr: string;

  /** The security group that EKS made for the cluster. */
  readonly securityGroupId: string;

  /** The subnets that nodes use unless they state their own. */
  readonly subnetIds: string[];

  /**
   * The address family of pods and services.
   * @default - that of `serviceCidr`
   */
  readonly ipFamily?: 'ipv4' | 'ipv6';

  /**
   * The cluster's VPC.
   * @default - a construct that needs it looks it up from `securityGroupId`
   */
  readonly vpcId?: string;
}

const LOOKUP_FIELDS: Fields<ClusterLookupProps> = {
  ...COMMON_CLUSTER_FIELDS,
  ...POD_NETWORK_FIELDS,
  name: required(eksName),
  podIdentityAgent: flag,
  oidcProviderArn: arn('iam', 'oidc-provider/'),
  cniHasOwnRole: flag,
  prefixDelegation: flag,
  nodeSecurityGroupId: awsId('sg'),
};

const LOOKUP_PROPS = struct(LOOKUP_FIELDS);

const ATTRIBUTES = struct<ClusterAttributes>({
  ...LOOKUP_FIELDS,
  endpoint: required(apiEndpoint),
  certificateAuthority: required(
    text({
      pattern: /^[A-Za-z0-9+/]+={0,2}$/,
      expected: 'base64, as `aws eks describe-cluster` prints it',
      maxLength: 8192,
      clean: (data) => data.replace(/\s/g, ''),
      trustTokens: true,
    }),
  ),
  serviceCidr: required(cidr),
  securityGroupId: required(awsId('sg')),
  subnetIds: required(stringList(awsId('subnet'), { min: 1 })),
  ipFamily: choice(['ipv4', 'ipv6']),
  vpcId: awsId('vpc'),
});

function statedFacts(
  props: ClusterLookupProps,
): Omit<ClusterFacts, keyof ReturnType<typeof attributesOf> | 'subnetIds'> {
  const { name, version, oidcProviderArn: providerArn } = props;
  return {
    name,
    nameOnceCreated: name,
    version,
    versionOnceUpgraded: version,
    nodeSecurityGroupId: props.nodeSecurityGroupId,
    cni: statedCni(props),
    isExisting: true,
    hasAutoMode: false,
    hasPrefixDelegation: props.prefixDelegation ?? false,
    hasPodIdentityAgent: props.podIdentityAgent ?? true,
    installsDevicePlugins: props.devicePlugins ?? false,
    nodesNeedCniPolicy: !props.cniHasOwnRole,
    acceptsAccessEntries: true,
    oidc: providerArn
      ? { providerArn, issuerHostAndPath: replaced(providerArn, /^.*:oidc-provider\//, '') }
      : undefined,
    helmProvider: props.helmProvider,
  };
}

/** What is declared on a cluster cannot move to another: its nodes would be deleted, and its releases lost. */
function refuseOtherCluster(scope: Construct, name: string, isLettingGo = false): void {
  const memory = Memory.of(scope);
  const was = memory.first(`name of ${originInStack(scope)}`, name).text;
  memory.ensure(
    scope,
    equal(was, name),
    `name (${show(name)}) was "${was}", and what this stack has in that cluster cannot move. Restore it, and declare the other cluster under another id.`,
  );
  refuseFormerOwner(scope, isLettingGo);
}

/**
 * With `dependsOn`, what is declared on the cluster waits, through a record of its name. The look-up does not: put off
 * until the apply, it would leave the Helm provider with no endpoint.
 */
function contextFor(cluster: ClusterBase, aws: Aws, facts: ClusterFacts): ClusterContext {
  const { _after: dependsOn } = cluster;
  const gate =
    dependsOn.length > 0 ? createData(cluster, 'Gate', { input: facts.nameOnceCreated }, { dependsOn }) : undefined;
  const nameOnceCreated = gate ? willBe(gate.text('input'), facts.name) : facts.nameOnceCreated;
  const context = new ClusterContext(new ClusterState(cluster, aws, { ...facts, nameOnceCreated }));
  if (gate) {
    context.adminAccess.add(gate);
  }
  return context;
}

type LookUp = Resource<typeof DataAwsEksCluster>;

export class LookedUpCluster extends ClusterBase {
  public readonly _context: ClusterContext;

  /** `former` are the facts of the `Cluster` that is being let go of. */
  public constructor(scope: Construct, id: string, props: ClusterLookupProps, former?: ClusterFacts) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, LOOKUP_PROPS, props);
    warnIfUnsupported(checks, options.version);
    checks.done();

    const { name, version } = options;
    const aws = new Aws(this, options);
    const cluster = aws.resource<typeof DataAwsEksCluster>(
      this,
      'Resource',
      'data.aws_eks_cluster',
      { name },
      { checks },
    );
    const realVersion = source('self.version').text;
    cluster.ensure(
      equal(realVersion, version),
      `version (${show(version)}) is not that of the cluster ${show(name)}, which runs ${realVersion}. State that one.`,
    );
    const stated = statedFacts(options);
    const hasAutoMode = hcl`anytrue(${cluster.attribute('compute_config[*].enabled')})`;
    this._context = contextFor(this, aws, {
      ...stated,
      ...attributesOf(cluster),
      nameOnceCreated: cluster.text('name'),
      hasAutoMode,
      looksForOtherNodes: options.nodeSecurityGroupId === undefined,
      cni: former?.cni ?? stated.cni,
      subnetIds: former?.subnetIds ?? hcl`sort(${cluster.attribute('vpc_config[0].subnet_ids')})`.list,
      acceptsAccessEntries: hcl`!contains(${cluster.attribute('access_config[*].authentication_mode')}, "CONFIG_MAP")`,
      oidc: stated.oidc ?? oidcOf(aws, cluster, this.lookUpOidcProvider(aws, cluster)),
    });
    refuseOtherCluster(this, name, former !== undefined);
    if (options.podIdentityAgent === undefined) {
      this.lookUpAgent(aws, cluster);
    }
  }

  // A look-up that finds nothing fails with the provider's words and its own address, so these ids hold the remedy.

  private lookUpOidcProvider(aws: Aws, cluster: LookUp): Resource<typeof DataAwsIamOpenidConnectProvider> {
    return aws.resource<typeof DataAwsIamOpenidConnectProvider>(
      this,
      'Irsa-needs-an-IAM-OIDC-provider-create-one-or-use-pod-identity',
      'data.aws_iam_openid_connect_provider',
      { url: cluster.text(ISSUER_URL) },
      { exists: () => this._context.state.needs('usesIrsa') },
    );
  }

  private lookUpAgent(aws: Aws, cluster: LookUp): void {
    const { state, facts } = this._context;
    aws.resource<typeof DataAwsEksAddon>(
      this,
      'Pod-Identity-needs-its-agent-add-the-Addon-or-use-irsa',
      'data.aws_eks_addon',
      { clusterName: cluster.text('name'), addonName: POD_IDENTITY_AGENT },
      // Auto Mode's nodes have the agent built in.
      {
        exists: () => and(!state.hasAddon(POD_IDENTITY_AGENT), state.needs('usesPodIdentity'), not(facts.hasAutoMode)),
      },
    );
  }
}

export class DescribedCluster extends ClusterBase {
  public readonly _context: ClusterContext;

  public constructor(scope: Construct, id: string, props: ClusterAttributes) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, ATTRIBUTES, props);
    const { endpoint, certificateAuthority, serviceCidr, securityGroupId, subnetIds, vpcId } = options;
    const familyOfCidr = choose<string>(matches(serviceCidr, /:/), 'ipv6', 'ipv4');
    const { ipFamily = familyOfCidr } = options;
    warnIfUnsupported(checks, options.version);
    checks.require(
      equal(ipFamily, familyOfCidr),
      () =>
        `serviceCidr (${show(serviceCidr)}) is not of ipFamily (${show(ipFamily)}). Give the cluster's ${ipFamily} service range.`,
    );
    checks.done();

    const attributes = { endpoint, certificateAuthority, serviceCidr, securityGroupId, subnetIds, vpcId, ipFamily };
    this._context = contextFor(this, new Aws(this, options), { ...statedFacts(options), ...attributes });
    refuseOtherCluster(this, options.name);
    enforceRules(this, checks);
  }
}
