// Settings of the VPC CNI that its schema takes, and that leave nodes not ready. Source: amazon-vpc-cni-k8s.
import { type Checks, show } from '../core/checks';
import { type DataMap, valueAt } from '../core/data';
import { isToken } from '../core/tokens';
import { PREFIX_DELEGATION } from './addon-catalog';

const CUSTOM_NETWORKING = 'env.AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG';
const PREFIX_TARGET = 'env.WARM_PREFIX_TARGET';
const IP_TARGETS = ['env.WARM_IP_TARGET', 'env.MINIMUM_IP_TARGET'];

/** `hasPrefixes` is the word of the cluster's props, which the configuration need not repeat. */
export function checkCniSettings(checks: Checks, prop: string, configuration?: DataMap, hasPrefixes = false): void {
  const at = (path: string): unknown => valueAt(configuration, path);
  const isOn = (path: string): boolean => String(at(path)) === 'true';
  const mayMakeEniConfigs = isOn('eniConfig.create') || isToken(at('eniConfig')) || isToken(at('eniConfig.create'));
  if (isOn(CUSTOM_NETWORKING) && !mayMakeEniConfigs) {
    checks.warn(
      `${prop}.${CUSTOM_NETWORKING} (${show(at(CUSTOM_NETWORKING))}) needs an ENIConfig for each zone, or nodes are never ready. ` +
        `Unless they come from elsewhere before the nodes do, state ${prop}.eniConfig with create: true, region and subnets.`,
    );
  }
  const mayHaveIpTarget = at('extraEnv') !== undefined || IP_TARGETS.some((path) => String(at(path) ?? 0) !== '0');
  if ((hasPrefixes || isOn(PREFIX_DELEGATION)) && String(at(PREFIX_TARGET)) === '0' && !mayHaveIpTarget) {
    checks.refuse(
      `${prop}.${PREFIX_TARGET} (${show(at(PREFIX_TARGET))}) makes aws-node exit under prefix delegation. Raise it to 1, or state env.WARM_IP_TARGET.`,
    );
  }
}
