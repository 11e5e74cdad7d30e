// We know who may assume a role that we made, and so can refuse it where another service must.
import type { Construct } from 'constructs';
import { type Checks, validate } from '../core/checks';
import type { Resource } from '../core/resource';
import { shared, sharedIfAny } from '../core/shared';

/** By the first label of the service's principal, which is the same in every partition. */
const TITLES = {
  ec2: 'EC2',
  eks: 'EKS',
  'eks-fargate-pods': 'Fargate',
  pods: 'pods',
  capabilities: 'EKS Capabilities',
  scheduler: 'EventBridge Scheduler',
  ssm: 'Systems Manager',
  rolesanywhere: 'IAM Roles Anywhere',
};

export type Trustee = keyof typeof TITLES;

interface Trust {
  readonly principal: string;
  readonly resource: Resource;
}

/** `principal` is a `Trustee`, or a service's whole principal. */
export function recordTrust(role: Construct, resource: Resource, principal: string): void {
  shared<Trust>(role, 'Trust', () => ({ principal, resource }));
}

export function trustOf(role: object | undefined): Trust | undefined {
  return role && sharedIfAny<Trust>(role as Construct, 'Trust');
}

/** `anyOf` are the services of which one must be able to assume the role. */
export function checkTrust(
  checks: Checks,
  prop: string,
  role: object | undefined,
  anyOf: Trustee | Trustee[],
  { isRequired = false } = {},
): void {
  const wanted = [anyOf].flat();
  const trust = trustOf(role);
  const service = trust?.principal.split('.')[0] as Trustee;
  if (!trust || wanted.includes(service)) {
    return;
  }
  const { path } = (role as Construct).node;
  const trusted = Object.hasOwn(TITLES, service) ? TITLES[service] : trust.principal;
  const otherwise = wanted.includes('ec2') ? 'use a NodeRole with no servicePrincipal' : 'bring a role with that trust';
  const remedy = isRequired ? `Instead, ${otherwise}` : `Leave out ${prop}, or ${otherwise}`;
  // At synth, since the user may yet override the trust policy.
  validate(
    checks.scope,
    () =>
      !isOverridden(trust.resource) &&
      `${prop} (${path}) trusts only ${trusted}, so ${wanted.map((each) => TITLES[each]).join(' or ')} could not assume it. ${remedy}.`,
  );
}

function isOverridden({ element, type }: Resource): boolean {
  return element.toMetadata().overrides?.[type].includes('assume_role_policy') === true;
}
