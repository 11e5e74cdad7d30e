// What a cluster cannot work without: a CNI, routes to its Services, and DNS.
import type { ClusterContext } from '../context/context';
import { comesBefore } from '../context/order';
import type { ClusterState } from '../context/state';
import { Checks, show, validate } from '../core/checks';
import { valueAt } from '../core/data';
import { current } from '../core/expression';
import type { Resource } from '../core/resource';
import { isToken } from '../core/tokens';
import { type InstalledChart, chartsNamed, chartsOf } from '../helm/installed-charts';
import { CORE_DNS, KUBE_PROXY, VPC_CNI } from './addon-catalog';
import { addonsOf } from './addon-needs';
import type { CoreAddons } from './core-addon-props';

const DNS_SERVER = /coredns|kube-dns/;

/** Charts that are known to route no Services. Any other CNI may. */
const CNI_ALONE = /^(flannel|aws-vpc-cni|multus)/;

export function checkCoreServices(home: ClusterContext, addons: CoreAddons, hasExternalCni: boolean): void {
  const { state } = home;
  const checks = new Checks(state.construct);
  validate(state.construct, () => !hasExternalCni && whyNoCni(state));
  validate(
    state.construct,
    () =>
      state.compute.hasWindows &&
      !state.hasAddon(VPC_CNI) &&
      // A CNI from elsewhere that needs the nodes' policy is the VPC CNI.
      !(hasExternalCni && home.facts.nodesNeedCniPolicy) &&
      'coreAddons.vpcCni.enabled (false) leaves Windows nodes with no addresses for their pods. Enable it.',
  );
  validate(state.construct, () => warnIf(checks, whyNoPodNetwork(home, addons)));
  // Something outside the app may take the place of these two, so they get warnings.
  if (addons.kubeProxy?.enabled === false && !hasExternalCni) {
    validate(state.construct, () => warnIf(checks, whyNoServices(home)));
  }
  if (addons.coreDns?.enabled === false) {
    validate(state.construct, () => warnIf(checks, whyNoDns(home)));
  }
}

function warnIf(checks: Checks, problem: string | false | undefined): undefined {
  return problem ? void checks.warnOnce(problem) : undefined;
}

function whyNoPodNetwork({ facts, state }: ClusterContext, { vpcCni }: CoreAddons): string | false | undefined {
  const prop = (['podSubnetIds', 'podSecurityGroups'] as const).find((each) => vpcCni?.[each]);
  return (
    prop &&
    facts.hasAutoMode === true &&
    !state.compute.hasOwnNodes &&
    `coreAddons.vpcCni.${prop} does not reach Auto Mode's nodes, which run no VPC CNI. Remove it, unless node groups or pools will follow.`
  );
}

function whyNoCni(state: ClusterState): string | false | undefined {
  const hasCni = state.hasAddon(VPC_CNI) || chartsOf(state).some(({ providesCni }) => providesCni);
  const stranded = state.compute.all.find(({ kind }) => kind === 'group' || kind === 'pool');
  return (
    !hasCni &&
    stranded &&
    `coreAddons.vpcCni.enabled (false) leaves the nodes of ${stranded.construct.node.path} with no CNI, so they would never be ready. ` +
      'Add a HelmRelease with providesCni: true, or set externalCni: true if something else installs one.'
  );
}

function whyNoServices(home: ClusterContext): string | false | undefined {
  const { state } = home;
  const stranded = state.compute.all.find(({ kind }) => kind === 'group' || kind === 'pool');
  // The Marketplace has builds of it under longer names.
  const isReplaced =
    [...addonsOf(home).keys()].some((name) => name.includes(KUBE_PROXY)) || chartsOf(state).some(routesServices);
  return (
    !isReplaced &&
    stranded &&
    `coreAddons.kubeProxy.enabled (false) leaves the pods of ${stranded.construct.node.path} with no way to any Service, not even the API server's, so the apply would time out. ` +
      'Enable it, or install what takes its place, such as Cilium with kubeProxyReplacement: true.'
  );
}

function routesServices({ chartName, releaseName, providesCni, values }: InstalledChart): boolean {
  if (chartName === 'cilium') {
    const replacement = valueAt(current(values), 'kubeProxyReplacement');
    return replacement !== undefined && !['false', 'disabled'].includes(String(replacement));
  }
  return (providesCni && !CNI_ALONE.test(chartName)) || /kube-(proxy|router)/.test(`${chartName} ${releaseName}`);
}

function whyNoDns(home: ClusterContext): string | false | undefined {
  const { state } = home;
  const [chart] = chartsNamed(state, DNS_SERVER);
  if ([...addonsOf(home).keys()].some((name) => name.includes(CORE_DNS))) {
    return false;
  }
  // Auto Mode's nodes have DNS built in.
  const stranded = state.compute.all.find(({ kind }) => kind !== 'autoMode');
  return chart
    ? whyKarpenterWouldWait(home, chart.release, chart.construct.node.path)
    : stranded &&
        `coreAddons.coreDns.enabled (false) leaves the pods of ${stranded.construct.node.path} with no DNS, so controllers could not reach AWS. ` +
          `Enable it, or install an Addon named "${CORE_DNS}" or a chart of it.`;
}

/** Karpenter cannot start until it resolves AWS's names, by default through the cluster's DNS. Ask it at synth. */
export function whyKarpenterWouldWait(context: ClusterContext, dns: Resource, title = 'CoreDNS'): string | false {
  const karpenter = chartsOf(context.state).find(({ chartName, releaseName }) =>
    [chartName, releaseName].includes('karpenter'),
  );
  if (!karpenter || context.facts.isExisting || !comesBefore(context, karpenter.release, dns)) {
    return false;
  }
  const values = current(karpenter.values);
  const [policy, hostNetwork] = [valueAt(values, 'dnsPolicy') ?? 'ClusterFirst', valueAt(values, 'hostNetwork')];
  // On the host's network, ClusterFirst means the node's DNS.
  const isOnHost = hostNetwork === true || isToken(hostNetwork);
  return (
    (policy === 'ClusterFirstWithHostNet' || (policy === 'ClusterFirst' && !isOnHost)) &&
    `${title} comes after ${karpenter.construct.node.path}, which cannot start without DNS under values.dnsPolicy (${show(policy)}), so the apply would time out. ` +
      "Give Karpenter values: { dnsPolicy: 'Default' }, or have it wait for the DNS and not the other way round."
  );
}
