// A new group beside one that cannot be imported, and how to move the pods there.
import { isMap } from '../../../core/data';
import type { Adoption, OldGroup, Props } from './old-group';
import { roleAsItIs } from './roles';
import { furtherSecurityGroups } from './security-groups';
import { contentOf } from './templates';
import { refusalOf } from './trial';

const ESSENTIAL = ['instanceTypes', 'accelerator', 'minSize', 'maxSize'];

/** `role` is the props by which it has the old group's. */
export function addSuccessor(adoption: Adoption, group: OldGroup, role: Props): void {
  const { draft, cluster } = adoption;
  const { found, type, title, name, template, obstacle, asSuccessor } = group;
  const props = { cluster, ...role, ...successorProps(adoption, group) };
  const { id } = draft.add(type, title, props, { comment: `Takes the place of ${name}, which is drained by hand.` });
  draft.leave(found, `${obstacle} The group ${id} is made beside it.`);
  const { image_id: image, user_data: userData } = contentOf(template);
  const isUnread = type === 'SelfManagedNodeGroup' && !userData;
  [
    userData && 'Of its user data, its successor has only labels and taints that are written out, and no script.',
    isUnread && "Its user data was not found, so compare its nodes' labels and taints with its successor's.",
    image && !asSuccessor.image && `Its successor boots AWS's image, since nothing shows how ${image} joins a cluster.`,
    !asSuccessor.metadataHopLimit &&
      "Pods on its successor cannot use the nodes' role, unless you set metadataHopLimit: 2.",
  ].forEach((note) => note && draft.note(found, note));
  addDrainSteps(adoption, group, id);
}

/** As many of the old group's settings as the library takes. Each of the others gets a note. */
function successorProps(adoption: Adoption, group: OldGroup): Props {
  const { inventory, draft } = adoption;
  const securityGroupIds = furtherSecurityGroups(adoption, group);
  const wanted: Props = { ...group.common, ...group.asSuccessor, securityGroupIds };
  const refusal = (props: Props): string | undefined =>
    refusalOf(inventory, group.type, { ...props, ...roleAsItIs(group.roleArn, group) });
  if (!refusal(wanted)) {
    return wanted;
  }
  let props = essentialsOf(group);
  const offer = (name: string, value: unknown): void => {
    const problem = refusal({ ...props, [name]: value });
    if (problem) {
      draft.note(group.found, `Its successor goes without this: ${problem}`);
    } else {
      props = { ...props, [name]: value };
    }
  };
  for (const [name, value] of Object.entries(wanted).filter(([, each]) => each !== undefined)) {
    if (name === 'labels' && isMap(value)) {
      Object.entries(value).forEach(([key, each]) => offer(name, { ...(props.labels as Props), [key]: each }));
    } else {
      offer(name, value);
    }
  }
  return props;
}

export function essentialsOf({ common }: OldGroup): Props {
  return Object.fromEntries(ESSENTIAL.map((name) => [name, common[name]]));
}

function addDrainSteps({ inventory, draft }: Adoption, { type, name, found }: OldGroup, successor: string): void {
  const region = ['--region', inventory.region];
  const drain = ['--ignore-daemonsets', '--delete-emptydir-data'];
  const move = `Once the nodes of ${successor} are ready, move the pods off ${name}.`;
  const remove = `Then delete ${name}${found.owner ? ', or have its old owner do so if that still declares it' : ''}.`;
  if (type === 'ManagedNodeGroup') {
    const group = [...region, '--cluster-name', inventory.cluster.values.name, '--nodegroup-name', name];
    const nodes = ['--selector', `eks.amazonaws.com/nodegroup=${name}`];
    const taint = 'addOrUpdateTaints=[{key=cdktf-eks/retiring,value=true,effect=NO_SCHEDULE}]';
    draft.step(
      'after',
      `${move} The taint keeps an autoscaler from growing it.`,
      ['aws', 'eks', 'update-nodegroup-config', ...group, '--taints', taint],
      ['kubectl', 'cordon', ...nodes],
      ['kubectl', 'drain', ...nodes, ...drain],
    );
    draft.step('after', remove, ['aws', 'eks', 'delete-nodegroup', ...group]);
    return;
  }
  const group = [...region, '--auto-scaling-group-name', name];
  // No label tells these nodes apart, but each is named after its instance. The group's name is an argument, and so stays text.
  const nodes = `$(aws ec2 describe-instances --region ${inventory.region} --filters "Name=tag:aws:autoscaling:groupName,Values=$0" Name=instance-state-name,Values=running --query "Reservations[].Instances[].PrivateDnsName" --output text)`;
  draft.step(
    'after',
    `${move} It launches no more nodes from here on.`,
    ['aws', 'autoscaling', 'suspend-processes', ...group, '--scaling-processes', 'Launch'],
    ['sh', '-c', `nodes=${nodes} && kubectl cordon $nodes && kubectl drain ${drain.join(' ')} $nodes`, name],
  );
  draft.step('after', remove, ['aws', 'autoscaling', 'delete-auto-scaling-group', ...group, '--force-delete']);
}
