import type { CniFacts } from '../context/facts';
import { type Checks, show } from '../core/checks';
import { type DataMap, clashes, merge } from '../core/data';
import { atMost } from '../core/logic';
import { type Fields, flag, integer, rawData, required, struct } from '../core/readers';
import { POD_IDENTITY_AGENT } from '../identity/identity';
import { IDENTITY_FIELDS, type IdentityOptions } from '../identity/props';
import { CORE_DNS, KUBE_PROXY, VPC_CNI } from './addon-catalog';
import { podIdentityRoles } from './addon-permissions';
import { addonVersion, checkAddonVersion } from './addon-version';
import { checkCniSettings } from './cni-checks';
import {
  POD_NETWORK_FIELDS,
  PREFIXES,
  type PodNetworkOptions,
  cniFacts,
  isOn,
  podNetworkConfiguration,
  variableOf,
} from './cni-settings';
import { checkConfiguration } from './configuration-checks';
import { checkTextStandsAlone, configurationOf, configurationText } from './configuration-text';

/** Options of an add-on that comes with the cluster. */
export interface CoreAddonOptions {
  /**
   * Whether to install it.
   * @default true, but under Auto Mode only once the cluster also has other nodes
   */
  readonly enabled?: boolean;

  /**
   * The add-on's version, such as `v1.11.4-eksbuild.2`. `latest` is the newest, looked up and held as the default is.
   * @default - EKS's default for the Kubernetes version, looked up once and held
   */
  readonly version?: string;

  /**
   * Raw configuration, in the add-on's schema.
   * @default - none
   */
  readonly configuration?: Record<string, unknown>;

  /**
   * In place of `configuration`: JSON or YAML that EKS gets as it is, with nothing added. Empty text sends none,
   * so a running add-on keeps what it has.
   * @default - `configuration`, with what the cluster needs
   */
  readonly configurationText?: string;
}

/** Options of the Amazon VPC CNI. */
export interface VpcCniOptions extends CoreAddonOptions, IdentityOptions, PodNetworkOptions {
  /**
   * Whether nodes get address prefixes, and so room for more pods. Their `maxPods` follows.
   * @default false
   */
  readonly prefixDelegation?: boolean;

  /**
   * Whether the CNI enforces NetworkPolicy objects.
   * @default false
   */
  readonly networkPolicy?: boolean;

  /**
   * ARNs of roles made elsewhere, by service account, whose Pod Identity associations the add-on holds itself.
   * @default - an association is a resource of its own
   */
  readonly podIdentityRoles?: Record<string, string>;
}

/** The range within which EKS scales CoreDNS with the cluster. */
export interface CoreDnsAutoScaling {
  /** The fewest pods; at least 2. */
  readonly minReplicas: number;

  /** The most pods. */
  readonly maxReplicas: number;
}

/** Options of CoreDNS. */
export interface CoreDnsOptions extends CoreAddonOptions {
  /**
   * A fixed number of pods.
   * @default 2
   */
  readonly replicas?: number;

  /**
   * Lets EKS choose the number of pods, in place of `replicas`.
   * @default - a fixed number
   */
  readonly autoScaling?: CoreDnsAutoScaling;
}

/** The add-ons that come with the cluster. */
export interface CoreAddons {
  /**
   * Pod networking. It has its own role, so nodes do not carry its policy.
   * @default - installed before the first node
   */
  readonly vpcCni?: VpcCniOptions;

  /**
   * Service routing.
   * @default - installed before the first node
   */
  readonly kubeProxy?: CoreAddonOptions;

  /**
   * Cluster DNS.
   * @default - installed after the first nodes that can run it, in their stack
   */
  readonly coreDns?: CoreDnsOptions;

  /**
   * The agent that hands out Pod Identity credentials.
   * @default - installed before the first node, in partitions that have Pod Identity
   */
  readonly podIdentityAgent?: CoreAddonOptions;
}

export const ADDON_NAMES: Record<keyof CoreAddons, string> = {
  vpcCni: VPC_CNI,
  kubeProxy: KUBE_PROXY,
  coreDns: CORE_DNS,
  podIdentityAgent: POD_IDENTITY_AGENT,
};

/** The options that become configuration. */
const TYPED = ['prefixDelegation', 'networkPolicy', ...Object.keys(POD_NETWORK_FIELDS), 'replicas', 'autoScaling'];

const COMMON: Fields<CoreAddonOptions> = {
  enabled: flag,
  version: addonVersion,
  configuration: rawData,
  configurationText,
};

export const coreAddons = struct<CoreAddons>({
  vpcCni: struct<VpcCniOptions>({
    ...COMMON,
    prefixDelegation: flag,
    networkPolicy: flag,
    ...POD_NETWORK_FIELDS,
    ...IDENTITY_FIELDS,
    podIdentityRoles,
  }),
  kubeProxy: struct(COMMON),
  coreDns: struct<CoreDnsOptions>({
    ...COMMON,
    replicas: integer(1, 1000),
    autoScaling: struct<CoreDnsAutoScaling>({
      minReplicas: required(integer(2, 1000)),
      maxReplicas: required(integer(2, 1000)),
    }),
  }),
  podIdentityAgent: struct(COMMON),
});

function typedCniConfiguration(options: VpcCniOptions): DataMap {
  const { prefixDelegation, networkPolicy } = options;
  const env = prefixDelegation === undefined ? undefined : { [PREFIXES]: prefixDelegation };
  return merge({ enableNetworkPolicy: networkPolicy, env }, podNetworkConfiguration(options));
}

function typedDnsConfiguration({ replicas, autoScaling }: CoreDnsOptions): DataMap {
  return { replicaCount: replicas, autoScaling: autoScaling && { enabled: true, ...autoScaling } };
}

export function cniConfiguration(options: VpcCniOptions = {}): DataMap {
  return merge(typedCniConfiguration(options), configurationOf(options));
}

export function dnsConfiguration(options: CoreDnsOptions = {}): DataMap {
  return merge(typedDnsConfiguration(options), configurationOf(options));
}

export function hasPrefixDelegation(options?: VpcCniOptions): boolean {
  return isOn(variableOf(cniConfiguration(options), PREFIXES));
}

export function coreCniFacts(options: VpcCniOptions = {}): CniFacts | undefined {
  return options.enabled === false ? undefined : cniFacts(cniConfiguration(options), options.podSubnetIds);
}

export function checkCoreAddons(checks: Checks, addons: CoreAddons, clusterVersion: string): void {
  for (const [name, { enabled, ...rest }] of Object.entries<CoreAddonOptions>({ ...addons })) {
    checkConfiguration(checks, `coreAddons.${name}.configuration`, ADDON_NAMES[name as keyof CoreAddons], rest);
    checkTextStandsAlone(checks, `coreAddons.${name}.`, rest, TYPED);
    if (enabled === false && Object.keys(rest).length > 0) {
      checks.refuse(
        `coreAddons.${name} is not enabled, so its ${Object.keys(rest).join(' and ')} would have no effect. Remove one or the other.`,
      );
    }
  }
  const { vpcCni = {}, coreDns = {}, kubeProxy } = addons;
  checkCniSettings(
    checks,
    'coreAddons.vpcCni.configuration',
    vpcCni.configuration,
    vpcCni.prefixDelegation,
    vpcCni.podSubnetIds !== undefined,
  );
  const repeated = [
    ...clashes(
      { ...typedCniConfiguration(vpcCni), init: undefined },
      vpcCni.configuration ?? {},
      'vpcCni.configuration.',
    ),
    ...(vpcCni.podSubnetIds && vpcCni.configuration?.eniConfig !== undefined ? ['vpcCni.configuration.eniConfig'] : []),
    ...clashes(typedDnsConfiguration(coreDns), coreDns.configuration ?? {}, 'coreDns.configuration.'),
  ];
  repeated.forEach((path) =>
    checks.refuse(`coreAddons.${path} contradicts a typed option of the same add-on. Keep one.`),
  );
  checkAddonVersion(checks, 'coreAddons.kubeProxy.version', KUBE_PROXY, kubeProxy?.version, clusterVersion);
  if (coreDns.autoScaling) {
    const { minReplicas, maxReplicas } = coreDns.autoScaling;
    checks.require(
      atMost(minReplicas, maxReplicas),
      () => `coreAddons.coreDns.autoScaling.minReplicas (${minReplicas}) must not exceed maxReplicas (${maxReplicas}).`,
    );
    checks.require(
      coreDns.replicas === undefined,
      () => `coreAddons.coreDns.replicas (${show(coreDns.replicas)}) would fight autoScaling. Keep one.`,
    );
  }
}
