// A managed group with no launch template, as the console makes one. EKS cannot give it one later.
import type { EksNodeGroupConfig } from '@cdktf/provider-aws/lib/eks-node-group';
import { lowersDensity } from '../addons/cni-settings';
import { type Checks, show } from '../core/checks';
import { allMatch } from '../core/logic';
import type { GroupSpec } from './group';
import type { ManagedNodeGroupProps } from './managed-props';
import { GIVEN_TO_EKS, refuseTemplateProps } from './own-template';

const PROP = 'createLaunchTemplate (false)';

/** Whom EKS lets in when it is given a key and no security group. */
export const ANYONE = '0.0.0.0/0';

/** Whether the group has a template, ours or the user's. */
export function wantsTemplate(checks: Checks, props: ManagedNodeGroupProps): boolean {
  const { createLaunchTemplate, launchTemplate } = props;
  checks.require(
    !createLaunchTemplate || !launchTemplate,
    () => `createLaunchTemplate (true) contradicts launchTemplate (${show(launchTemplate?.id)}). Keep one.`,
  );
  return createLaunchTemplate !== false || launchTemplate !== undefined;
}

/** EKS installs the key and opens the port itself. */
export function withoutRemoteAccess(props: ManagedNodeGroupProps): ManagedNodeGroupProps {
  return { ...props, sshKeyName: undefined, sshFrom: undefined };
}

/** What EKS takes in place of a template. Every other prop that one would carry is refused. */
export function settingsWithoutTemplate(
  checks: Checks,
  props: ManagedNodeGroupProps,
  { context: { facts }, node }: GroupSpec,
): Partial<EksNodeGroupConfig> {
  const usable = `${GIVEN_TO_EKS} diskSizeGiB sshKeyName sshFrom`;
  refuseTemplateProps(checks, props, node, usable, `beside ${PROP}. Give it to a second group, with a template.`);
  // The plan's refusals of a replacement rest on the name.
  checks.require(props.name !== undefined, () => `${PROP} is for a group that is imported. State its name.`);
  if (facts.nodeSecurityGroupId) {
    checks.warn(
      `${PROP} leaves the nodes in the cluster's own security group, not in nodeSecurityGroupId. See that the two admit each other.`,
    );
  }
  if (facts.cni && lowersDensity(facts.cni)) {
    checks.warn(`${PROP} leaves the kubelet's maxPods to EKS, and the VPC CNI's settings leave nodes fewer addresses.`);
  }
  return {
    diskSize: node.volumes.find(({ purpose }) => purpose === 'data')?.sizeGiB,
    remoteAccess: remoteAccess(checks, props),
  };
}

function remoteAccess(checks: Checks, props: ManagedNodeGroupProps): EksNodeGroupConfig['remoteAccess'] {
  const { sshKeyName, sshFrom = [] } = props;
  const isOpen = sshFrom.length === 1 && sshFrom[0] === ANYONE;
  checks.require(
    (sshKeyName !== undefined) === sshFrom.length > 0,
    () => `sshKeyName and sshFrom go together beside ${PROP}, where a key alone would let in anyone. State both.`,
  );
  checks.require(
    isOpen || sshFrom.length === 0 || allMatch(sshFrom, /^sg-/),
    () => `sshFrom (${sshFrom.join(', ')}) must be security groups, or "${ANYONE}" alone, beside ${PROP}.`,
  );
  return sshKeyName ? { ec2SshKey: sshKeyName, sourceSecurityGroupIds: isOpen ? undefined : sshFrom } : undefined;
}
