// Two plugins for one kind of device take the kubelet's socket from each other, so ours gives way to the user's.
import type { EksAddon } from '@cdktf/provider-aws/lib/eks-addon';
import type { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import type { Release } from '@cdktf/provider-helm/lib/release';
import { type TerraformProvider, TerraformResource } from 'cdktf';
import type { ClusterContext } from '../../context/context';
import { valueAt } from '../../core/data';
import { resolved } from '../../core/expression';
import { chartsOf } from '../../helm/installed-charts';
import type { Plugin } from './plugins';

/** The names of the charts, releases and add-ons that any stack installs in a cluster. Call it at synth. */
export function installedNames({ inEveryStack, state }: ClusterContext): Set<string> {
  const withoutPlugin = new Set<unknown>(
    chartsOf(state)
      .filter(({ values }) => valueAt(values, 'devicePlugin.enabled') === false)
      .map(({ release }) => release.element),
  );
  const names = inEveryStack.flatMap((context) =>
    context.aws.stack.node
      .findAll()
      .filter(TerraformResource.isTerraformResource)
      .filter((resource) => !withoutPlugin.has(resource))
      .flatMap((resource) => namesOf(context, resource)),
  );
  // A chart may be a URL or an archive, and an add-on's name may begin with its vendor.
  return new Set(names.map((name) => name.replace(/^.*[/_]|(-v?\d[^/]*\.tgz|[@:][^/]*)$/g, '')));
}

function namesOf(context: ClusterContext, resource: TerraformResource): string[] {
  if (resource.terraformResourceType === 'helm_release' && isInCluster(context, resource)) {
    const { chartInput = '', nameInput = '' } = resource as Release;
    return [chartInput, nameInput].map((name) => resolved(resource, name));
  }
  const addon = resource.terraformResourceType === 'aws_eks_addon' && (resource as EksAddon).addonNameInput;
  return addon && context.state.hasAddon(addon) ? [addon] : [];
}

/** By the cluster's Helm provider, or by one of the user's that has its endpoint. */
function isInCluster({ facts, helmProvider }: ClusterContext, release: TerraformResource): boolean {
  const alias = release.provider?.alias;
  const hasEndpoint = (provider: TerraformProvider): boolean =>
    provider.terraformResourceType === 'helm' &&
    provider.alias === alias &&
    resolved(release, String(valueAt((provider as HelmProvider).kubernetes, 'host'))) ===
      resolved(release, facts.endpoint);
  return alias === helmProvider.alias || release.cdktfStack.allProviders().some(hasEndpoint);
}

export function isAmong(names: Set<string>, { chart, rivals }: Plugin): boolean {
  return [chart, ...rivals].some((name) => names.has(name));
}
