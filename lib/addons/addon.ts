import type { EksAddon } from '@cdktf/provider-aws/lib/eks-addon';
import type { Construct } from 'constructs';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import type { ClusterContext } from '../context/context';
import { arn } from '../core/aws-readers';
import { Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { type DataMap, valueAt } from '../core/data';
import { InheritedTags } from '../core/inherited-tags';
import { Memory } from '../core/memory';
import { flag, listOf, rawData, readProps, required, struct } from '../core/readers';
import { isToken } from '../core/tokens';
import type { PolicyStatement } from '../iam/policy';
import { type IRole, refuseChangesToBroughtRole } from '../iam/role';
import { POD_ROLE_FIELDS, type PodRoleOptions, checkPodRole } from '../identity/props';
import { namespaceName, objectName } from '../kubernetes/metadata';
import { CORE_DNS, EBS_DRIVER, S3_DRIVER, VPC_CNI, knownAddon, volumeKeyStatements } from './addon-catalog';
import { installAddon } from './addon-install';
import { addonName } from './addon-name';
import { addonsOf, checkNeeds, prerequisitesOf } from './addon-needs';
import { ROLE_PROPS, checkPermissions, checkWithoutRole, hasPermissions, podIdentityRoles } from './addon-permissions';
import { addonVersion, checkAddonVersion } from './addon-version';
import { checkCniSettings } from './cni-checks';
import { adoptCniAddon, checkAgainstCluster } from './cni-install';
import { checkConfiguration } from './configuration-checks';
import { checkTextStandsAlone, configurationOf, configurationText } from './configuration-text';
import { bucketStatements, installDriversStorageClass } from './storage';
import { keepVolumeKey } from './volume-key';
import { inheritingVolumeTags, withVolumeTags } from './volume-tags';

/** Props of `Addon`. */
export interface AddonProps extends ComponentProps, PodRoleOptions {
  /** The cluster to install into. */
  readonly cluster: ICluster;

  /** The add-on's name in EKS, such as `aws-ebs-csi-driver`. */
  readonly name: string;

  /**
   * The add-on's version, such as `v1.11.4-eksbuild.2`. `latest` is the newest, looked up and held as the default is.
   * @default - EKS's default for the Kubernetes version, looked up once and held
   */
  readonly version?: string;

  /**
   * Raw configuration, in the add-on's schema. That of a known add-on is checked at synth.
   * @default - none
   */
  readonly configuration?: Record<string, unknown>;

  /**
   * In place of `configuration`: JSON or YAML that EKS gets as it is, with nothing added. Empty text sends none,
   * so a running add-on keeps what it has.
   * @default - `configuration`, with what the cluster needs
   */
  readonly configurationText?: string;

  /**
   * False leaves its pods the permissions of the nodes' role.
   * @default - a known add-on that needs permissions gets a role
   */
  readonly hasOwnRole?: boolean;

  /**
   * ARNs of roles made elsewhere, by service account, whose Pod Identity associations the add-on holds itself.
   * @default - an association is a resource of its own
   */
  readonly podIdentityRoles?: Record<string, string>;

  /**
   * The service account that gets a role.
   * @default - that of a known add-on, where it has a role by default or you state one of the role's props
   */
  readonly serviceAccountName?: string;

  /**
   * That service account's namespace.
   * @default - that of the known service account, or 'kube-system'
   */
  readonly namespace?: string;

  /**
   * For the S3 driver: the buckets that it may read and write.
   * @default - none; the driver needs these, `statements`, `managedPolicyArns` or a `role`
   */
  readonly bucketArns?: string[];

  /**
   * For the EBS driver: whether to add an encrypted StorageClass named `gp3` as the cluster's default.
   * @default true
   */
  readonly defaultStorageClass?: boolean;

  /**
   * For the EBS driver: your KMS key for that class's volumes. The driver's role, if made here, may use it.
   * @default - the account's default key for EBS
   */
  readonly kmsKeyArn?: string;

  /**
   * Whether the add-on's software keeps running when this construct is removed.
   * @default - true for networking add-ons and CoreDNS on an existing cluster, which had them before; otherwise false
   */
  readonly preserve?: boolean;
}

const PROPS = struct<AddonProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  name: required(addonName),
  version: addonVersion,
  configuration: rawData,
  configurationText,
  hasOwnRole: flag,
  podIdentityRoles,
  serviceAccountName: objectName(),
  namespace: namespaceName,
  ...POD_ROLE_FIELDS,
  bucketArns: listOf(arn('s3'), { min: 1, max: 50 }),
  defaultStorageClass: flag,
  kmsKeyArn: arn('kms', 'key/'),
  preserve: flag,
});

/** An EKS add-on. A known one is checked at synth, and gets its place in the order with no more said. */
export class Addon extends Component {
  /** The add-on's role, if it has one. */
  public readonly role?: IRole;

  /** The provider's own object for the add-on, for settings that have no prop here. */
  public readonly resource: EksAddon;

  public constructor(scope: Construct, id: string, props: AddonProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const { name } = options;
    const context = contextOf(options.cluster, this);
    const tagsVolumes =
      name === EBS_DRIVER && options.configurationText === undefined && !isToken(options.configuration?.controller);
    const configuration = tagsVolumes
      ? withVolumeTags(checks, context, options.configuration)
      : configurationOf(options);
    checkAddon(checks, context, options);

    const isThereAlready = context.facts.isExisting && (knownAddon(name)?.isBeforeNodes || name === CORE_DNS);
    const { addon, identity } = installAddon(this, context, {
      ...options,
      configuration,
      statements: statementsOf(options),
      preserve: options.preserve ?? isThereAlready,
      after: [...this._after, ...prerequisitesOf(context, name)],
      checks,
      completed: (all) => inherit?.(all) ?? all,
    });
    const inherit: ((all: DataMap) => DataMap) | undefined = tagsVolumes
      ? inheritingVolumeTags(checks, new InheritedTags(context.aws, addon), options.configuration)
      : undefined;
    addonsOf(context).set(name, addon);
    checkNeeds(checks, context, { ...options, configuration }, addon);
    checkPermissions(checks, context, options, addon.element);
    this.resource = addon.element;
    this.role = identity?.role;
    if (name === VPC_CNI) {
      adoptCniAddon(checks, context, configuration);
    }
    if (name === EBS_DRIVER && !options.role) {
      keepVolumeKey(this, 'kmsKeyArn', options.kmsKeyArn);
      Memory.of(this).waitFor(addon);
    }
    if (name === EBS_DRIVER && options.defaultStorageClass !== false) {
      installDriversStorageClass(this, context, options.kmsKeyArn);
    }
  }
}

/** Undefined if none are stated, since even an empty list asks for a role. */
function statementsOf({ bucketArns, kmsKeyArn, statements }: AddonProps): PolicyStatement[] | undefined {
  const ours = [...bucketStatements(bucketArns), ...volumeKeyStatements(kmsKeyArn)];
  return ours.length > 0 ? [...ours, ...(statements ?? [])] : statements;
}

function checkAddon(checks: Checks, context: ClusterContext, props: AddonProps): void {
  const { name } = props;
  if (name === VPC_CNI) {
    checkAgainstCluster(checks, context, props.configuration);
    const { isExisting, hasPrefixDelegation, cni } = context.facts;
    checkCniSettings(
      checks,
      'configuration',
      props.configuration,
      isExisting && hasPrefixDelegation,
      cni?.podSubnetIds !== undefined,
    );
  }
  checkAddonVersion(checks, 'version', name, props.version, context.facts.version);
  checkConfiguration(checks, 'configuration', name, props);
  checkTextStandsAlone(checks, '', props);
  if (props.hasOwnRole === false) {
    checkWithoutRole(checks, 'hasOwnRole', props);
    checks.require(
      !props.bucketArns,
      () => 'bucketArns needs a role, and hasOwnRole is false. Remove one or the other.',
    );
  }
  checkPodRole(checks, props, statementsOf(props));
  refuseChangesToBroughtRole(checks, props, ['bucketArns']);
  const stated = (names: readonly (keyof AddonProps)[]): string[] => names.filter((each) => props[each] !== undefined);
  if (!props.serviceAccountName && !knownAddon(name)?.account) {
    for (const prop of stated(ROLE_PROPS)) {
      checks.refuse(
        `${prop} is for the add-on's service account, and that of ${show(name)} is not known. State serviceAccountName.`,
      );
    }
  }
  for (const [prop, driver] of [
    ['bucketArns', S3_DRIVER],
    ['defaultStorageClass', EBS_DRIVER],
    ['kmsKeyArn', EBS_DRIVER],
  ] as const) {
    checks.require(
      name === driver || props[prop] === undefined,
      () => `${prop} applies only to ${driver}, not to ${show(name)}. Remove it.`,
    );
  }
  const hasTwoDefaults = valueAt(props.configuration, 'defaultStorageClass.enabled') === true;
  if (name === EBS_DRIVER && hasTwoDefaults && props.defaultStorageClass !== false) {
    checks.warn(
      'configuration.defaultStorageClass.enabled (true) makes a second default StorageClass beside gp3. Remove it, or set defaultStorageClass: false.',
    );
  }
  if (props.kmsKeyArn && props.role && props.defaultStorageClass === false) {
    checks.refuse('kmsKeyArn has no effect with your own role and no defaultStorageClass. Remove it.');
  }
  if (name === S3_DRIVER && !props.bucketArns && !hasPermissions(props)) {
    checks.refuse(`name (${show(name)}) could mount no bucket. State bucketArns.`);
  }
}
