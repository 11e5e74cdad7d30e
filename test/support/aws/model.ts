import type * as eks from '@aws-sdk/client-eks';
import type { KubernetesApi } from '../e2e/kubernetes';
import type { Place } from '../regions';
import type { Account } from './account';
import { AwsError } from './protocol';

/** All that EKS keeps for one cluster. */
export interface ClusterRecord {
  readonly cluster: eks.Cluster;
  readonly nodegroups: Map<string, eks.Nodegroup>;
  readonly fargateProfiles: Map<string, eks.FargateProfile>;
  readonly addons: Map<string, eks.Addon>;
  /** By principal ARN. */
  readonly accessEntries: Map<string, eks.AccessEntry & { policies: Map<string, eks.AssociatedAccessPolicy> }>;
  readonly associations: Map<string, eks.PodIdentityAssociation>;
  readonly capabilities: Map<string, eks.Capability>;
  readonly identityProviders: Map<string, eks.OidcIdentityProviderConfig>;
  /** Whether EKS installed its unmanaged CNI at creation. */
  readonly bootstrapped: boolean;
  readonly kubernetes: KubernetesApi;
  /** The Nodes that a test has launched for Karpenter's pools. */
  readonly poolNodes: object[];
}

export interface GroupTag {
  Key: string;
  Value?: string;
  PropagateAtLaunch?: string;
}

/** An Auto Scaling group: the settings that it was given, and what hangs on it. */
export interface GroupRecord {
  readonly settings: { AutoScalingGroupName: string; [name: string]: any };
  /** Shared with the managed node group, if there is one. */
  readonly size: { minSize: number; maxSize: number; desiredSize: number };
  readonly tags: Map<string, GroupTag>;
  readonly hooks: Map<string, any>;
  readonly scheduledActions: Map<string, any>;
  readonly suspended: Set<string>;
  readonly refreshes: any[];
  warmPool?: any;
}

/** The account's things in one region. */
export interface Region extends Place {
  readonly account: Account;
  readonly clusters: Map<string, ClusterRecord>;
  readonly groups: Map<string, GroupRecord>;
}

/** An EKS operation: its HTTP route, whose `{names}` join the input, and what it does. */
export type EksOperation = [route: string, handle: (input: any, region: Region) => unknown];

export const INVALID = 'InvalidParameterException';
export const IN_USE = 'ResourceInUseException';

/** The answer to an update, which is over at once. */
export const UPDATED = { update: { id: 'update', status: 'Successful' } };

/** The provider reads these dates without looking whether they are there. */
export const DATES = { createdAt: 1767225600, modifiedAt: 1767225600 } as unknown as { createdAt: Date };

export function notFound(what: string): AwsError {
  return new AwsError('ResourceNotFoundException', `No ${what} found`, 404);
}

export function find<T>(things: Map<string, T>, name: string | undefined): T {
  const thing = things.get(name!);
  if (!thing) throw notFound(`resource named ${name}`);
  return thing;
}

export function minorOf(version: string | undefined): number {
  return Number(version!.split('.')[1]);
}
