// The resources that users know by name.
import type { Change } from './plan';
import { quoted } from './wording';

const TITLES = new Map<string, [noun: string, attribute: string]>([
  ['aws_eks_cluster', ['cluster', 'name']],
  ['aws_eks_addon', ['add-on', 'addon_name']],
  ['aws_eks_capability', ['capability', 'capability_name']],
  ['aws_eks_fargate_profile', ['Fargate profile', 'fargate_profile_name']],
  ['aws_eks_access_entry', ['access entry', 'principal_arn']],
  ['aws_eks_identity_provider_config', ['identity provider', 'oidc.0.identity_provider_config_name']],
  ['aws_cloudwatch_log_group', ['log group', 'name']],
  ['aws_vpc', ['VPC', 'cidr_block']],
  ['helm_release', ['release', 'name']],
]);

/** A pool or a class is a release that is named for its object. */
const OBJECT_RELEASE = /^(?:(nodepool)|(?:ec2)?nodeclass)-(.+)/;

/** Such as `the release grafana`. Undefined for other types. */
export function titleOf(change: Change): string | undefined {
  const [noun, attribute] = TITLES.get(change.type) ?? [];
  if (!attribute) {
    return undefined;
  }
  const name = change.shown(change.before ? 'before' : 'after', attribute);
  const [, isPool, object] = (change.type === 'helm_release' && OBJECT_RELEASE.exec(name ?? '')) || [];
  if (object) {
    return `the ${isPool ? 'pool' : 'node class'} ${quoted(object)}`;
  }
  return name ? `the ${noun} ${quoted(name)}` : `its ${noun}`;
}
