// What Karpenter has in AWS, as the karpenter submodule of terraform-aws-eks makes it.
import { type DataMap, isMap, valueAt } from '../../../core/data';
import { associationOf } from '../cluster/identities';
import type { Declaration } from '../draft';
import type { Found, Inventory } from '../inventory';
import type { Adoption } from '../nodes/old-group';
import { roleProps } from '../nodes/roles';
import { adoptControllerRole, rolesPassedBy } from './controller-role';
import { adoptQueue } from './interruption-queue';
import { tellOfOtherPools } from './pools';
import { versionOf } from './values';

const NODES = { type: 'KarpenterNodePool', title: 'Karpenter node' };

/** Karpenter's release, and its construct unless it is left. Something else, such as Argo CD, may install it. */
export interface Installed {
  readonly found: Found;
  readonly declaration?: Declaration;
}

function textAt(data: unknown, path: string): string | undefined {
  const value = valueAt(data, path);
  return typeof value === 'string' ? value : undefined;
}

function queueOf(inventory: Inventory, values: unknown): Found | undefined {
  const name = textAt(values, 'settings.interruptionQueue') ?? `Karpenter-${inventory.cluster.values.name}`;
  return inventory.where('aws_sqs_queue', 'name', name)[0];
}

/** `objects` are its pools and classes, as far as they are known. */
export function adoptKarpenter(adoption: Adoption, release: Installed | undefined, objects: DataMap[]): void {
  const { inventory, draft, cluster } = adoption;
  const values = release?.declaration?.props.values;
  const account = textAt(values, 'serviceAccount.name') ?? 'karpenter';
  const namespaces = release ? [release.found.values.namespace] : ['kube-system', 'karpenter'];
  const association = namespaces.map((namespace) => associationOf(inventory, draft, namespace, account)).find(Boolean);
  const queue = queueOf(inventory, values);
  if (!release && !association && !queue) {
    return;
  }
  tellOfOtherPools(draft);

  const annotations = valueAt(values, 'serviceAccount.annotations');
  const controllerArn =
    association?.values.role_arn ?? (isMap(annotations) && annotations['eks.amazonaws.com/role-arn']);
  const ofClasses = objects.flatMap((each) => inventory.where('aws_iam_role', 'name', textAt(each, 'spec.role') ?? ''));
  const passed = typeof controllerArn === 'string' ? rolesPassedBy(inventory, controllerArn) : [];
  const nodeArns = new Set([...passed, ...ofClasses.map((role) => role.values.arn as string)]);
  const [nodeRole] = Array.from(nodeArns, (arn) => roleProps(adoption, arn, NODES).role);

  const ownQueue = queue && adoptQueue(adoption, queue);
  const settings = valueAt(values, 'settings');
  if (isMap(settings)) {
    // The same texts, which now also order the release.
    const references = [
      ['clusterName', inventory.cluster.values.name, cluster.member('name')],
      ['clusterEndpoint', inventory.cluster.values.endpoint, cluster.member('endpoint')],
      ['interruptionQueue', queue?.values.name, ownQueue?.member('name')],
    ];
    for (const [key, , reference] of references.filter(([key, text]) => text && settings[key] === text)) {
      settings[key] = reference ?? settings[key];
    }
  }

  const version = release && versionOf(release.found).replace(/^v/, '');
  // The library has no policy for Karpenter 0.
  if (association && nodeRole && /^1\.\d+\.\d+$/.test(version ?? '1.0.0')) {
    const interruptionQueueArn = ownQueue?.member('arn') ?? queue?.values.arn;
    const props = { version, nodeRole, interruptionQueueArn };
    adoptControllerRole(adoption, association, props, release?.declaration?.id);
  }
}
