// Two plugins for one kind of device take the kubelet's socket from each other, so ours gives way to the user's.
import type { EksAddon } from '@cdktf/provider-aws/lib/eks-addon';
import type { Release } from '@cdktf/provider-helm/lib/release';
import { TerraformResource } from 'cdktf';
import type { ClusterContext } from '../../context/context';
import type { Plugin } from './plugins';

/** The names of the charts, releases and add-ons that any stack installs in a cluster. Call it at synth. */
export function installedNames({ inEveryStack }: ClusterContext): Set<string> {
  const names = inEveryStack.flatMap((context) =>
    context.aws.stack.node
      .findAll()
      .filter(TerraformResource.isTerraformResource)
      .flatMap((resource) => namesOf(context, resource)),
  );
  // A chart may be a URL or an archive, and an add-on's name may begin with its vendor.
  return new Set(names.map((name) => name.replace(/^.*[/_]|(-v?\d[^/]*\.tgz|:[^/]*)$/g, '')));
}

function namesOf({ state, helmProvider }: ClusterContext, resource: TerraformResource): string[] {
  if (resource.terraformResourceType === 'helm_release' && resource.provider?.alias === helmProvider.alias) {
    const { chartInput = '', nameInput = '' } = resource as Release;
    return [chartInput, nameInput];
  }
  const addon = resource.terraformResourceType === 'aws_eks_addon' && (resource as EksAddon).addonNameInput;
  return addon && state.hasAddon(addon) ? [addon] : [];
}

export function isAmong(names: Set<string>, { chart, rivals }: Plugin): boolean {
  return [chart, ...rivals].some((name) => names.has(name));
}
