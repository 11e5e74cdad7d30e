// Settings of the VPC CNI that its schema takes, and that leave nodes not ready. Source: amazon-vpc-cni-k8s.
import { type Checks, show } from '../core/checks';
import { type DataMap, valueAt } from '../core/data';
import { isToken } from '../core/tokens';
import { CUSTOM_NETWORKING, LOWERING_VARIABLES, PREFIXES, isOn, variableOf } from './cni-settings';

const PREFIX_TARGET = 'env.WARM_PREFIX_TARGET';
const IP_TARGETS = ['env.WARM_IP_TARGET', 'env.MINIMUM_IP_TARGET'];

/** `hasPrefixes` and `hasPodSubnets` are the word of the cluster's props, which the configuration need not repeat. */
export function checkCniSettings(
  checks: Checks,
  prop: string,
  configuration?: DataMap,
  hasPrefixes = false,
  hasPodSubnets = false,
): void {
  const at = (path: string): unknown => valueAt(configuration, path);
  const customNetworking = variableOf(configuration, CUSTOM_NETWORKING);
  const mayMakeEniConfigs =
    hasPodSubnets || isOn(at('eniConfig.create')) || isToken(at('eniConfig')) || isToken(at('eniConfig.create'));
  if (isOn(customNetworking) && !mayMakeEniConfigs) {
    checks.warn(
      `${prop}.env.${CUSTOM_NETWORKING} (${show(customNetworking)}) needs an ENIConfig for each zone, or nodes are never ready. ` +
        `Unless they come from elsewhere before the nodes do, state podSubnetIds, or ${prop}.eniConfig with create: true, region and subnets.`,
    );
  }
  for (const name of LOWERING_VARIABLES.filter((each) => isToken(at(`env.${each}`)))) {
    checks.warn(
      `${prop}.env.${name} (a token) may leave nodes fewer addresses, and their maxPods cannot follow it. Write the value in the code, or state kubelet.maxPods.`,
    );
  }
  const mayHaveIpTarget = at('extraEnv') !== undefined || IP_TARGETS.some((path) => String(at(path) ?? 0) !== '0');
  if (
    (hasPrefixes || isOn(variableOf(configuration, PREFIXES))) &&
    String(at(PREFIX_TARGET)) === '0' &&
    !mayHaveIpTarget
  ) {
    checks.refuse(
      `${prop}.${PREFIX_TARGET} (${show(at(PREFIX_TARGET))}) makes aws-node exit under prefix delegation. Raise it to 1, or state env.WARM_IP_TARGET.`,
    );
  }
}
