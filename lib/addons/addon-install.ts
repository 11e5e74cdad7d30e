import type { DataAwsEksAddonVersion } from '@cdktf/provider-aws/lib/data-aws-eks-addon-version';
import type { EksAddon, EksAddonPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-addon';
import type { Construct } from 'constructs';
import type { Pod } from '../context/compute';
import type { ClusterContext } from '../context/context';
import { whyUnhosted } from '../context/hosts';
import { joinOrder } from '../context/order';
import { lodge } from '../context/room';
import { Checks, show, validate } from '../core/checks';
import { type DataMap, isMap, mapDefined, merge, nonEmpty } from '../core/data';
import { json } from '../core/encode';
import { deferred, source } from '../core/expression';
import { held } from '../core/held';
import { equal, not } from '../core/logic';
import type { Resource } from '../core/resource';
import { isToken } from '../core/tokens';
import type { Role } from '../iam/role';
import { Identity, POD_IDENTITY_AGENT, type ServiceAccount } from '../identity/identity';
import { CNI_POLICY, CORE_DNS, VPC_CNI, ipv6CniStatements, knownAddon } from './addon-catalog';
import { bindingOf } from './addon-permissions';
import { LATEST } from './addon-version';
import { clusterCniConfiguration } from './cni-install';
import { policyLogStatements } from './cni-permissions';
import { inSchemaTypes } from './configuration-types';
import { whyKarpenterWouldWait } from './core-rules';

export interface AddonInstall extends Partial<ServiceAccount> {
  readonly name: string;
  readonly version?: string;
  readonly configuration?: DataMap;
  /** Sent in place of the configuration, which then holds the same as data. */
  readonly configurationText?: string;
  readonly hasOwnRole?: boolean;
  readonly podIdentityRoles?: Record<string, string>;
  /** Adds to the configuration what is known only at synth. */
  readonly completed?: (configuration: DataMap) => DataMap;
  readonly preserve?: boolean;
  /** Absent for a core add-on. Their problems are thrown before anything is created. */
  readonly checks?: Checks;
  /** For CoreDNS, where it is given a Fargate profile of its own. Asked at synth. */
  readonly isOnFargate?: () => boolean;
}

type InstalledAddon = Resource<typeof EksAddon>;

/** The one way to install an add-on: with its role, its held version, what the cluster needs of it, and its place. */
export function installAddon(
  scope: Construct,
  context: ClusterContext,
  install: AddonInstall,
): { addon: InstalledAddon; identity?: Identity } {
  const {
    name,
    configuration,
    configurationText,
    completed = (all): DataMap => all,
    preserve,
    tags,
    checks = new Checks(scope),
    after,
  } = install;
  const { state } = context;
  // CoreDNS is offered in every stack and made in one, so the claim of a core add-on is never refused.
  state.claim(install.checks ?? new Checks(scope), `add-on ${name}`, (holder) =>
    holder.startsWith(`${state.construct.node.path}/`)
      ? `name (${show(name)}) is also installed by ${state.construct.node.path}. Configure it in the cluster's coreAddons, or turn it off there.`
      : `name (${show(name)}) is also installed by ${holder}. Keep one.`,
  );
  const fromCluster = name === VPC_CNI ? clusterCniConfiguration(checks, context) : undefined;
  const associations = ownAssociations(checks, context, install);
  checks.done();
  const known = knownAddon(name);
  const pod = known?.pod && configuredPod(known.pod, configuration, known.podConfigurationKey);
  const identity = addonIdentity(scope, context, install);
  const all = (): DataMap => completed(merge(neededConfiguration(context, install, pod), fromCluster, configuration));
  const addon = context.aws.resource<typeof EksAddon>(
    scope,
    'Resource',
    'aws_eks_addon',
    {
      clusterName: context.facts.nameOnceCreated,
      addonName: name,
      addonVersion: versionOf(scope, context, install),
      // The provider keeps the last configuration when none is sent, so add-ons known to have a schema send an empty one.
      configurationValues:
        configurationText === undefined
          ? json(deferred(() => nonEmpty(inSchemaTypes(name, all())) ?? (known && {})))
          : configurationText || undefined,
      podIdentityAssociation: associations,
      serviceAccountRoleArn: identity?.irsaRoleArn,
      resolveConflictsOnCreate: 'OVERWRITE',
      resolveConflictsOnUpdate: 'OVERWRITE',
      preserve,
      tags,
    },
    { dependsOn: [identity], checks },
  );
  refuseHarmfulEdits(addon, context, name);
  if (configurationText !== undefined && !isToken(configurationText)) {
    validate(scope, () => warnOfLack(checks, merge(neededConfiguration(context, install, pod), fromCluster), install));
  }
  joinOrder(scope, context, addon, { stage: known?.isBeforeNodes ? 'networking' : 'addons', after });
  if (name === CORE_DNS) {
    validate(scope, () => addon.exists() !== false && whyKarpenterWouldWait(context, addon));
  }
  if (pod) {
    const tenant = { title: `The add-on ${show(name)}`, pod, resource: addon };
    validate(scope, () => addon.exists() !== false && !install.isOnFargate?.() && whyUnhosted(context, tenant));
  }
  lodge(context, {
    name,
    resource: addon,
    settings: all,
    tenant: () => (pod && !install.isOnFargate?.() ? { pod } : undefined),
  });
  return { addon, identity };
}

/** Those that the add-on holds itself. */
function ownAssociations(
  checks: Checks,
  { state }: ClusterContext,
  install: AddonInstall,
): EksAddonPodIdentityAssociation[] | undefined {
  const { name, podIdentityRoles } = install;
  const binding = podIdentityRoles && bindingOf(install);
  const namespace = knownAddon(name)?.namespace ?? install.namespace ?? 'kube-system';
  return (
    podIdentityRoles &&
    Object.entries(podIdentityRoles).map(([serviceAccount, roleArn]) => {
      const intro = `podIdentityRoles (${show(serviceAccount)})`;
      if (serviceAccount === binding?.serviceAccountName) {
        checks.require(
          binding.identity === 'irsa',
          () =>
            `${intro} is also bound by the other props of the role, and can have one association. Remove one or the other.`,
        );
      } else {
        state.claim(
          checks,
          `service account ${namespace}/${serviceAccount}`,
          (holder) => `${intro} already has the role of ${holder}, and can have one only. Remove one or the other.`,
        );
      }
      return { serviceAccount, roleArn };
    })
  );
}

/** A warning, since the running add-on may have the setting from elsewhere. */
function warnOfLack(checks: Checks, needed: DataMap, { name, configuration = {} }: AddonInstall): undefined {
  const lacking = mapDefined(needed, (value, key) => (configuration[key] === undefined ? value : undefined));
  // Only old versions need to be told that they run on Fargate.
  if (name !== CORE_DNS && nonEmpty(lacking)) {
    checks.warnOnce(
      `configurationText lacks ${Object.keys(lacking).join(' and ')}, which this cluster needs of ${name}. State configuration instead, to which that is added.`,
    );
  }
  return undefined;
}

/** What the rest of the cluster asks of an add-on. Call it at synth. */
function neededConfiguration(
  { facts, state, scope }: ClusterContext,
  { name, isOnFargate }: AddonInstall,
  pod?: Pod,
): DataMap {
  const hasOnlyFargate = (): boolean => {
    const hosts = state.compute.hostsOf(pod as Pod, scope);
    return hosts.length > 0 && hosts.every(({ kind }) => kind === 'fargate');
  };
  switch (name) {
    case VPC_CNI:
      return { enableWindowsIpam: state.compute.hasWindows || undefined };
    case POD_IDENTITY_AGENT:
      // Its usual DaemonSet keeps off hybrid nodes.
      return facts.hasHybridNodes ? { daemonsets: { hybrid: { create: true } } } : {};
    case CORE_DNS:
      return (isOnFargate ?? hasOnlyFargate)() ? { computeType: 'Fargate' } : {};
    default:
      return {};
  }
}

function refuseHarmfulEdits(addon: InstalledAddon, { facts }: ClusterContext, name: string): void {
  addon.keep(
    'addon_name',
    (was, now) =>
      `name ("${now}") was "${was}", which would be uninstalled. Restore it, and declare the other add-on under another id.`,
  );
  // The provider would send an empty ARN, which EKS refuses: hashicorp/terraform-provider-aws#30645.
  const was = source('join("", compact([self.service_account_role_arn]))').text;
  addon.keepUnlessStated(
    'service_account_role_arn',
    equal(was, ''),
    `identity ("pod-identity", or none) was "irsa" with the role "${was}", which the AWS provider cannot take from an add-on. ` +
      `State identity: 'irsa'. Or run \`aws eks update-addon --cluster-name ${facts.name} --addon-name ${name}\`, apply, and restart its pods.`,
  );
}

/** The add-on's pod, with the placement that its configuration asks for. */
export function configuredPod(pod: Pod, configuration: DataMap | undefined, key?: string): Pod {
  const settings = key ? configuration?.[key] : configuration;
  const { tolerations = pod.tolerations, nodeSelector } = isMap(settings) ? settings : ({} as DataMap);
  return { ...pod, tolerations, nodeSelector };
}

/** Lets a role do the CNI's work in the cluster's IP family. */
export function grantCniPermissions(role: Role, { aws, state }: ClusterContext): void {
  role.attachAwsPolicy(CNI_POLICY, () => not(state.isIpv6));
  role.addPolicy('CniIpv6', ipv6CniStatements(aws), () => state.isIpv6);
}

function addonIdentity(scope: Construct, context: ClusterContext, install: AddonInstall): Identity | undefined {
  const binding = bindingOf(install);
  if (!binding) {
    return undefined;
  }
  const identity = new Identity(scope, context, {
    ...binding,
    podLabels: knownAddon(install.name)?.pod?.labels,
  });
  if (install.name === VPC_CNI && identity.ownRole) {
    grantCniPermissions(identity.ownRole, context);
    const logging = policyLogStatements(context, install.configuration);
    if (logging.length > 0) {
      identity.ownRole.addPolicy('PolicyLogs', logging);
    }
  }
  return identity;
}

function versionOf(
  scope: Construct,
  { aws, facts }: ClusterContext,
  { name: addonName, version }: AddonInstall,
): string {
  if (version !== undefined && version !== LATEST) {
    return version;
  }
  const config = { addonName, kubernetesVersion: facts.version, mostRecent: version ? true : undefined };
  const lookUp = aws.resource<typeof DataAwsEksAddonVersion>(
    scope,
    'DefaultVersion',
    'data.aws_eks_addon_version',
    config,
  );
  return held(scope, 'Version', [addonName, facts.version, ...(version ? [version] : [])], lookUp.text('version')).text(
    'input',
  );
}
