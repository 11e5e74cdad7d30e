// Karpenter's queue, with the rules that fill it.
import { isDeepStrictEqual } from 'node:util';
import { EVENTS } from '../../../controllers/karpenter/interruption-queue';
import type { Tags } from '../../../core/aws';
import { nonEmpty } from '../../../core/data';
import { whyHidden } from '../cluster/secrets';
import { noteLostTags, ownTags } from '../cluster/tags';
import type { Reference } from '../draft';
import type { Found, Inventory, Values } from '../inventory';
import type { Adoption } from '../nodes/old-group';
import { mapInYaml } from './documents';
import { statementsOf } from './policies';

interface Delivery {
  readonly target: Found;
  readonly rule?: Found;
  /** Which of our rules it is, if any. */
  readonly event?: string;
}

function deliveriesTo(inventory: Inventory, queue: Found): Delivery[] {
  return inventory.where('aws_cloudwatch_event_target', 'arn', queue.values.arn).map((target) => {
    const [rule] = inventory.where('aws_cloudwatch_event_rule', 'name', target.values.rule);
    const { event_pattern: pattern, event_bus_name: bus, state } = rule?.values ?? {};
    const isUsual = (bus ?? 'default') === 'default' && state !== 'DISABLED';
    const event = Object.entries(EVENTS).find(([, ours]) => isDeepStrictEqual(ours, mapInYaml(pattern ?? '')))?.[0];
    return { target, rule, event: isUsual ? event : undefined };
  });
}

/** Completes "since". Our policy lets only our own rules send. */
function obstacleOf({ values }: Found, policy: Found | undefined, deliveries: Delivery[]): string | undefined {
  const events = new Set(deliveries.map(({ event }) => event));
  const isUsual = ({ Effect, Principal, Condition }: Values): boolean =>
    Effect === 'Allow'
      ? Object.keys(Principal ?? {}).join() === 'Service'
      : JSON.stringify(Condition ?? {}).includes('aws:SecureTransport');
  const obstacles = [
    values.kms_master_key_id && 'it has a KMS key',
    values.redrive_policy && 'it has a dead-letter queue',
    (!policy || deliveries.length === 0) && 'its policy or its rules were not found',
    (events.has(undefined) || events.size < deliveries.length) && 'it has other rules than the usual ones',
    !statementsOf(policy?.values.policy).every(isUsual) && 'its policy has statements of its own',
  ];
  return obstacles.find(Boolean);
}

/** Returns the construct, or nothing if the queue is left. */
export function adoptQueue({ inventory, draft, cluster }: Adoption, queue: Found): Reference | undefined {
  const { name, url } = queue.values;
  const [policy] = inventory.where('aws_sqs_queue_policy', 'queue_url', url);
  const deliveries = deliveriesTo(inventory, queue);
  const parts = [queue, policy, ...deliveries.flatMap(({ rule, target }) => [rule, target])];
  const obstacle = whyHidden(...parts) || obstacleOf(queue, policy, deliveries);
  if (obstacle) {
    parts
      .filter((found) => found !== undefined)
      .forEach((found) =>
        draft.leave(found, `Karpenter's queue is used as it is, since ${obstacle}. Do not delete it.`),
      );
    return undefined;
  }
  // One prop tags them all.
  const tagged = [...deliveries.map(({ rule }) => rule as Found), queue];
  const tags = nonEmpty<Tags>(Object.assign({}, ...tagged.map((each) => ownTags(each, cluster))));
  const declaration = draft.add('KarpenterInterruptionQueue', 'karpenter queue', { cluster, name, tags });
  draft.import(declaration, queue, url);
  draft.import(declaration, policy, url);
  draft.note(policy, 'Only the rules that the program holds may send to the queue from now on.');
  for (const { rule, target, event } of deliveries as Required<Delivery>[]) {
    draft.import(declaration, rule, rule.values.name, event);
    draft.import(declaration, target, `${rule.values.name}/${target.values.target_id}`, event);
    noteLostTags(draft, rule, cluster, tags);
  }
  return declaration.reference;
}
