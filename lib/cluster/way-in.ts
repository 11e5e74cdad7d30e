// Terraform installs releases through the API server. With only the private endpoint, something must let it in.
import { TerraformResource, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { Checks, validate } from '../core/checks';
import { resourceOf } from '../core/resource';
import type { ClusterProps } from './cluster-props';

const RULE_TYPES = ['aws_security_group_rule', 'aws_vpc_security_group_ingress_rule'];

/** A warning, since Terraform may run on a node, or under a rule that is made elsewhere. */
export function warnIfNoWayIn(home: ClusterContext, props: ClusterProps): void {
  const { publicAccess = true, privateAccessCidrs = [], securityGroupIds = [], hybridNodes } = props;
  if (publicAccess || privateAccessCidrs.length > 0 || securityGroupIds.length > 0 || hybridNodes) {
    return;
  }
  const watch = ({ scope, releases, isHelmProviderOurs }: ClusterContext): void =>
    validate(scope, () => {
      const callsKubernetes = isHelmProviderOurs && releases.some((release) => release.exists() !== false);
      if (callsKubernetes && ![home.scope, scope].some(hasOwnRules)) {
        new Checks(scope).warnOnce(
          `publicAccess (false) of ${home.scope.node.path} lets only its nodes reach the API server, so Terraform would time out on this stack's Helm releases. Add the range that Terraform runs in to privateAccessCidrs, or a group that admits it to securityGroupIds.`,
        );
      }
      return undefined;
    });
  watch(home);
  home.inOtherStacks(watch);
}

function hasOwnRules(scope: IConstruct): boolean {
  return TerraformStack.of(scope)
    .node.findAll()
    .filter(TerraformResource.isTerraformResource)
    .some((each) => RULE_TYPES.includes(each.terraformResourceType) && !resourceOf(each));
}
