// A new label would replace a group's nodes, so plugins find them by the labels that they have anyway.
import { isDeclared } from '../../core/origin';
import { shared } from '../../core/shared';
import { holdsToken } from '../../core/tokens';
import type { StringMap } from '../../kubernetes/metadata';
import type { Device } from '../../os/family';
import type { GroupInternals } from '../group-spec';
import { type Selection, devicesWithoutPlugin, requestPlugin } from './install';
import type { NodeMatch } from './objects';
import { PLUGINS } from './plugins';

const GROUP_LABEL = 'eks.amazonaws.com/nodegroup';

interface Member extends GroupInternals {
  readonly devices: Device[];
  /** The name that its nodes have as a label, where EKS writes their user data. */
  readonly labelledName?: string;
}

/** Has a group's nodes get the plugins that they need. Every group calls it, since others must tell theirs apart. */
export function serveDevices(group: GroupInternals, labelledName?: string): void {
  const { construct, context, node, hardware } = group.spec;
  const devices = devicesWithoutPlugin(node.os, [hardware.accelerator], node.boot.usesEfa);
  const member = { ...group, devices, labelledName };
  const all = shared(context.state.construct, 'groups and their devices', (): Member[] => []);
  all.push(member);
  for (const device of devices) {
    const select = (): Selection => selection(member, device, lookalikesOf(member, device, all));
    requestPlugin(context, { construct, device, subnetIds: node.subnetIds, select });
  }
}

/** The groups whose nodes are of the same types, and must not get this stack's plugin. */
function lookalikesOf({ kind, spec }: Member, device: Device, all: Member[]): Member[] {
  const sharesType = (types: string[]): boolean =>
    holdsToken([types, spec.instanceTypes]) || types.some((type) => spec.instanceTypes.includes(type));
  return all.filter(
    (other) =>
      !(other.devices.includes(device) && other.spec.context === spec.context) &&
      !(kind === 'self-managed' && other.labelledName) &&
      !other.spec.node.os.isWindows &&
      sharesType(other.spec.instanceTypes) &&
      isDeclared(other.spec.construct),
  );
}

/** No narrower than it has to be: nodes that wait to be replaced after an edit should keep their plugin. */
function selection({ kind, spec, resource, labelledName }: Member, device: Device, lookalikes: Member[]): Selection {
  const matches: NodeMatch[] = [
    { key: 'node.kubernetes.io/instance-type', operator: 'In', values: spec.instanceTypes },
    // Auto Mode's nodes have it too.
    { key: 'karpenter.sh/nodepool', operator: 'DoesNotExist' },
    ...(kind === 'self-managed' ? [{ key: GROUP_LABEL, operator: 'DoesNotExist' as const }] : []),
  ];
  if (lookalikes.length === 0 && !spec.context.facts.isExisting) {
    return { matches };
  }
  if (labelledName) {
    return { matches: [...matches, { key: GROUP_LABEL, operator: 'In', values: [labelledName] }], after: resource };
  }
  const { labels } = spec.node.boot;
  const own = Object.entries(labels);
  const labelsOf = (other: Member): StringMap => other.spec.node.boot.labels;
  const alike = lookalikes.filter((other) => own.every(([key, value]) => labelsOf(other)[key] === value));
  const markOf = (other: Member): string | undefined =>
    Object.keys(labelsOf(other)).find((key) => !Object.hasOwn(labels, key));
  const marks = new Set(alike.flatMap((other) => markOf(other) ?? []));
  // Types that synth cannot see may well differ.
  const twin = alike.find((other) => !markOf(other) && !holdsToken([spec.instanceTypes, other.spec.instanceTypes]));
  return {
    matches: [
      ...matches,
      ...own.map(([key, value]): NodeMatch => ({ key, operator: 'In', values: [value] })),
      ...[...marks].sort().map((key): NodeMatch => ({ key, operator: 'DoesNotExist' })),
    ],
    warning:
      twin &&
      `The ${PLUGINS[device].title} device plugin would also run on ${twin.spec.construct.node.path}, whose nodes have the same instance type and labels. Give one of the two a label of its own.`,
  };
}
