import type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import type { IamOpenidConnectProvider } from '@cdktf/provider-aws/lib/iam-openid-connect-provider';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { CLUSTER_ADMIN_POLICY, claimEntry, entryForNodes, grantAccess } from '../access/access';
import { Deployers } from '../access/deployers';
import { refuseLockout } from '../access/lockout';
import { grantResourceController } from '../addons/cni-permissions';
import { coreCniFacts, hasPrefixDelegation } from '../addons/core-addon-props';
import { installCoreAddons } from '../addons/core-addons';
import type { ICluster } from '../context/cluster';
import { ClusterBase } from '../context/cluster-base';
import { ClusterContext } from '../context/context';
import { LiveCluster } from '../context/live-cluster';
import { ClusterState } from '../context/state';
import { Aws } from '../core/aws';
import { Checks } from '../core/checks';
import { claimName } from '../core/claims';
import { derivedName } from '../core/names';
import { readProps } from '../core/readers';
import type { Dependency, Resource } from '../core/resource';
import { willBe } from '../core/tokens';
import type { IRole } from '../iam/role';
import { IRSA_AUDIENCE } from '../identity/identity';
import { ISSUER_URL, attributesOf, oidcOf } from './attributes';
import { enableAutoMode } from './auto-mode';
import { CLUSTER_PROPS, type ClusterProps } from './cluster-props';
import { checkCluster } from './cluster-rules';
import { type ClusterResource, createControlPlane } from './control-plane';
import { refuseHarmfulEdits } from './edit-rules';
import { type ClusterAttributes, type ClusterLookupProps, DescribedCluster, LookedUpCluster } from './existing-cluster';
import { forgetCluster } from './letting-go';
import { validateNetwork } from './network-rules';
import { keepOrderOfRemoval } from './removal-order';

/** An EKS cluster with its role, logs, admin access and core add-ons. Add any compute and it runs pods. */
export class Cluster extends ClusterBase {
  /** An existing cluster, looked up at plan. The plan fails if its version is not the stated one. */
  public static fromName(scope: Construct, id: string, props: ClusterLookupProps): ICluster {
    return new LookedUpCluster(scope, id, props);
  }

  /** An existing cluster, described in full. Nothing about it is looked up. */
  public static fromAttributes(scope: Construct, id: string, props: ClusterAttributes): ICluster {
    return new DescribedCluster(scope, id, props);
  }

  /**
   * Lets go of a cluster: put it in the place of `new Cluster`, with the same arguments. The apply deletes nothing,
   * and the stack no longer holds the control plane, its roles, logs, administrators and core add-ons.
   * What is declared on the cluster stays. Afterwards use `fromName`, or delete the call.
   */
  public static letGo(scope: Construct, id: string, props: ClusterProps): ICluster {
    const former = new Cluster(scope, id, props);
    scope.node.tryRemoveChild(former.node.id);
    const { facts, aws } = former._context;
    const { provider, tags, permissionsBoundary, iamPath } = aws.settings;
    const {
      name,
      version,
      helmProvider,
      hasPodIdentityAgent,
      hasPrefixDelegation,
      installsDevicePlugins: devicePlugins,
    } = facts;
    const { volatileTagKeys, movedFrom, nodeSecurityGroupId } = props;
    const common = { name, version, provider, helmProvider, tags, permissionsBoundary, iamPath, devicePlugins };
    const own = {
      podIdentityAgent: hasPodIdentityAgent,
      prefixDelegation: hasPrefixDelegation,
      cniHasOwnRole: !facts.nodesNeedCniPolicy,
    };
    const cluster = new LookedUpCluster(
      scope,
      id,
      { ...common, ...own, volatileTagKeys, movedFrom, nodeSecurityGroupId },
      facts,
    );
    forgetCluster(former._context, cluster._context);
    return cluster;
  }

  /** The control plane's role. */
  public readonly role: IRole;

  /** The role of Auto Mode's nodes, for a NodeClass of your own. Absent without Auto Mode. */
  public readonly autoModeNodeRole?: IRole;

  /** The provider's own object for the cluster, for settings that have no prop here. */
  public readonly resource: EksCluster;

  /** @internal */
  public readonly _context: ClusterContext;

  private readonly controlPlane: ClusterResource;

  public constructor(scope: Construct, id: string, props: ClusterProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, CLUSTER_PROPS, props);
    const { name = derivedName(this, 60), ipFamily = 'ipv4', coreAddons = {} } = options;
    checkCluster(checks, options);
    claimName(checks, options.provider ?? TerraformStack.of(this), 'cluster of this provider', name);
    checks.done();

    const aws = new Aws(this, options);
    const live = LiveCluster.of({ scope: this, aws, facts: { name } });
    const controlPlane = createControlPlane(live, options, checks, this._after);
    refuseHarmfulEdits(live, controlPlane, options);
    const { resource } = controlPlane;
    const deployers = new Deployers(this, aws, resource.text('endpoint'), options.deployers !== undefined);
    this.controlPlane = resource;
    this.resource = resource.element;
    this.role = controlPlane.role;
    this.autoModeNodeRole = controlPlane.autoMode?.nodeRole;
    const state = new ClusterState(this, aws, {
      ...attributesOf(resource, ipFamily),
      name,
      nameOnceCreated: willBe(resource.text('name'), name),
      version: options.version,
      versionOnceUpgraded: resource.text('version'),
      subnetIds: options.subnetIds,
      nodeSecurityGroupId: options.nodeSecurityGroupId,
      isExisting: false,
      hasAutoMode: Boolean(options.autoMode),
      hasHybridNodes: options.hybridNodes !== undefined,
      hasPrefixDelegation: ipFamily === 'ipv6' || hasPrefixDelegation(coreAddons.vpcCni),
      cni: coreCniFacts(coreAddons.vpcCni),
      hasPodIdentityAgent: coreAddons.podIdentityAgent?.enabled !== false,
      installsDevicePlugins: options.devicePlugins ?? true,
      nodesNeedCniPolicy: options.cniHasOwnRole === false,
      acceptsAccessEntries: true,
      oidc: oidcOf(aws, resource, this.createOidcProvider(aws, options.createOidcProvider)),
      creatorArn: deployers.creatorArn,
      deployersMarker: deployers.marker,
      helmProvider: options.helmProvider,
    });
    const home = (this._context = new ClusterContext(state));

    deployers.admitCreator(home);
    controlPlane.ingressRules.forEach((rule) => home.adminAccess.add(rule));
    if (controlPlane.autoMode) {
      enableAutoMode(checks, home, controlPlane.autoMode);
    }
    this.admit(checks, options);
    refuseLockout(home, options.deployers, options.admins);
    grantResourceController(home, controlPlane.ownRole);
    installCoreAddons(home, coreAddons, options.externalCni);
    validateNetwork(state, options);
    keepOrderOfRemoval(home);
  }

  /** @internal */
  public _completion(): Dependency[] {
    return [this.controlPlane, ...super._completion()];
  }

  private createOidcProvider(aws: Aws, isWanted?: boolean): Resource<typeof IamOpenidConnectProvider> | undefined {
    return isWanted === false
      ? undefined
      : aws.resource<typeof IamOpenidConnectProvider>(
          this,
          'OidcProvider',
          'aws_iam_openid_connect_provider',
          { url: this.controlPlane.text(ISSUER_URL), clientIdList: [IRSA_AUDIENCE] },
          { exists: () => isWanted ?? this._context.state.needs('usesIrsa') },
        );
  }

  private admit(checks: Checks, { deployers = [], admins = [], hybridNodes, externalNodes }: ClusterProps): void {
    const home = this._context;
    for (const [prop, arns] of Object.entries({ deployers, admins })) {
      for (const arn of arns) {
        claimEntry(checks, home, prop, arn, 'STANDARD');
        grantAccess(home, arn, { policyName: CLUSTER_ADMIN_POLICY });
      }
    }
    if (externalNodes) {
      home.state.compute.add({ construct: this, kind: 'external', nodesFor: () => Infinity });
    }
    if (hybridNodes?.joined) {
      this._context.state.compute.add({ construct: this, kind: 'hybrid', nodesFor: () => Infinity });
    }
    if (hybridNodes?.role) {
      claimEntry(checks, home, 'hybridNodes.role', hybridNodes.role.arn, 'HYBRID_LINUX');
      entryForNodes(home, hybridNodes.role.arn, 'HYBRID_LINUX');
    }
    checks.done();
  }
}
