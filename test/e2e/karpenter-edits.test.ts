// Edits of running pools. A loop plays the controller's part in holding a class for as long as it is in use.
import { setTimeout as sleep } from 'node:timers/promises';
import { KarpenterNodeClass, NodeRole } from 'cdktf-eks';
import { elements } from '../support/aws/protocol';
import { PATIENCE_MS } from '../support/eventually';
import { withKarpenter } from '../support/karpenter';
import { expectOrder, summary, useSandbox } from '../support/sandbox';

const CLASSES = '/apis/karpenter.k8s.aws/v1/ec2nodeclasses';
const POOLS = '/apis/karpenter.sh/v1/nodepools';
const KEY = 'arn:aws:kms:eu-west-1:123456789012:key/00000000-0000-0000-0000-00000000000';

const sandbox = useSandbox();
const api = () => sandbox.kubernetes('prod');
const ec2 = (action: string, input: Record<string, string>) =>
  sandbox.aws.moto.query('ec2', sandbox.aws.home, action, input);
const list = async (path: string) => (await api().request('GET', path)).items as any[];
const classesOfPools = async () =>
  Object.fromEntries(
    (await list(POOLS)).map(({ metadata, spec }) => [metadata.name, spec.template.spec.nodeClassRef.name]),
  );

interface Program {
  karpenter?: object;
  /** Props by construct id. A `role` or `nodeClass` is the id of another. */
  roles?: Record<string, object>;
  classes?: Record<string, any>;
  pools: Record<string, any>;
}

function program({ karpenter, roles = {}, classes = {}, pools }: Program) {
  const { stack, cluster, pool, nodeClass } = withKarpenter({
    karpenter: { interruptionHandling: false, ...karpenter },
  });
  const linked = ({ role, nodeClass: shared, ...props }: any) => ({
    ...props,
    role: role && (stack.node.findChild(role) as NodeRole),
    nodeClass: shared && (stack.node.findChild(shared) as KarpenterNodeClass),
  });
  Object.entries(roles).forEach(([id, props]) => new NodeRole(stack, id, { cluster, ...props }));
  Object.entries(classes).forEach(([id, props]) => nodeClass({ ...linked(props), nodeClass: undefined }, id));
  Object.entries(pools).forEach(([id, props]) => pool(linked(props), id));
  return stack;
}

/** Runs a task while classes have their finalizer. Returns those that waited in vain for a pool to leave them. */
async function withFinalizers(task: () => Promise<unknown>): Promise<string[]> {
  const setFinalizers = (name: string, finalizers: string[]) =>
    api().request('PATCH', `${CLASSES}/${name}`, { metadata: { finalizers } });
  for (const { metadata } of await list(CLASSES)) await setFinalizers(metadata.name, ['karpenter.k8s.aws/termination']);
  const stuck: string[] = [];
  let isOver = false;
  const running = task().finally(() => (isOver = true));
  running.catch(() => {});
  while (!isOver) {
    const [classes, used] = [await list(CLASSES), Object.values(await classesOfPools())];
    const isUnserved = used.some((name) => !classes.some(({ metadata }) => metadata.name === name));
    for (const { name, deletionTimestamp } of classes.map(({ metadata }) => metadata)) {
      const isLate = Date.now() - Date.parse(deletionTimestamp) > PATIENCE_MS;
      if (isLate) stuck.push(name);
      if (isLate || (deletionTimestamp && !used.includes(name) && !isUnserved)) await setFinalizers(name, []);
    }
    await sleep(500);
  }
  await running;
  for (const { metadata } of await list(CLASSES)) await setFinalizers(metadata.name, []);
  return stuck;
}

/** An instance with the tags that Karpenter gives it. */
async function launch(cluster: string, pool: string): Promise<string> {
  const tags = Object.entries({ [`kubernetes.io/cluster/${cluster}`]: 'owned', 'karpenter.sh/nodepool': pool });
  const fields = tags.flatMap(([Key, Value], index) =>
    Object.entries({ Key, Value }).map(([field, text]) => [`TagSpecification.1.Tag.${index + 1}.${field}`, text]),
  );
  const input = {
    ImageId: 'ami-12345678',
    MinCount: '1',
    MaxCount: '1',
    'TagSpecification.1.ResourceType': 'instance',
  };
  return elements(await ec2('RunInstances', { ...input, ...Object.fromEntries(fields) }), 'instanceId')[0];
}

async function stateOf(instanceId: string): Promise<string> {
  const [state] = elements(await ec2('DescribeInstances', { 'InstanceId.1': instanceId }), 'instanceState');
  return elements(state, 'name')[0];
}

async function refusal(edited: Program): Promise<string> {
  return sandbox.plan(program(edited)).then(
    () => 'accepted',
    ({ message }) => message,
  );
}

const FIRST: Program = {
  roles: { Team: {} },
  classes: { A: {}, Stays: {} },
  pools: { Own: {}, Leaver: { nodeClass: 'Stays' }, Mover: { nodeClass: 'A' }, Fixed: { replicas: 1, role: 'Team' } },
};
const MOVED: Program = {
  roles: { Team: {} },
  classes: { B: { diskSizeGiB: 50 }, Stays: {} },
  pools: { Own: { nodeClass: 'Stays' }, Leaver: {}, Mover: { nodeClass: 'B' }, Fixed: FIRST.pools.Fixed },
};
const withPools = (pools: Program['pools'], base = MOVED): Program => ({ ...base, pools: { ...base.pools, ...pools } });

const nodeRole = { arn: 'arn:aws:iam::123456789012:role/nodes', name: 'nodes' };
const NEW_ROLES = { ...withPools({ Fixed: { replicas: 3 } }), karpenter: { nodeRole } };
const ISOLATED = { ...NEW_ROLES, roles: {}, karpenter: { nodeRole, isolatedVpc: true } };

beforeAll(() => sandbox.apply(program(FIRST)));

it('moves pools between their own and shared classes, and deletes the classes that they leave', async () => {
  expect(await withFinalizers(() => sandbox.apply(program(MOVED)))).toEqual([]);
  expect(await classesOfPools()).toEqual({ own: 'stays', leaver: 'leaver', mover: 'b', fixed: 'fixed' });
  expect((await list(CLASSES)).map(({ metadata }) => metadata.name)).toEqual(['b', 'fixed', 'leaver', 'stays']);
  expect(await sandbox.plan()).toEqual([]);
});

it('refuses new names, replicas that come or go, and the loss of a role that nodes have', async () => {
  const message = await refusal({
    classes: { ...MOVED.classes, Stays: { name: 'other' } },
    pools: { ...MOVED.pools, Leaver: { name: 'gone' }, Mover: { nodeClass: 'B', replicas: 2 }, Fixed: {} },
  });
  for (const part of [
    'name was "leaver" and is now "gone"',
    'name was "stays" and is now "other"',
    '[prod/Mover] replicas was not set and is now 2',
    '[prod/Fixed] replicas was set and is now not set',
    `[prod/Fixed] role (or Karpenter's nodeRole) was "Team" at first and is now "Cluster/KarpenterNodeRole"`,
  ]) {
    expect(message).toContain(part);
  }
});

it('refuses a move that would wait for itself, and takes it in two steps', async () => {
  const encrypted = { diskSizeGiB: 70, disk: { kmsKeyArn: `${KEY}1` } };
  const moved = withPools({ Mover: { nodeClass: 'C' } });
  expect(await refusal({ ...moved, classes: { Stays: {}, C: encrypted } })).toContain(
    '[prod/Mover] nodeClass is now the new "c"',
  );
  expect(await refusal({ ...moved, classes: { ...MOVED.classes, C: encrypted } })).toBe('accepted');
});

it('changes roles while the former stay, and deletes those later', async () => {
  const trust = {
    Statement: [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }],
  };
  const input = { RoleName: nodeRole.name, AssumeRolePolicyDocument: JSON.stringify(trust) };
  await sandbox.aws.moto.query('iam', sandbox.aws.home, 'CreateRole', input);
  expect(await refusal(NEW_ROLES)).toContain(
    `[prod/Leaver] role (or Karpenter's nodeRole) was "Cluster/KarpenterNodeRole" at first and is now "${nodeRole.arn}"`,
  );
  const roles = { Team: {}, Former: { movedFrom: 'Cluster/KarpenterNodeRole' } };
  const steps = await sandbox.apply(program({ ...NEW_ROLES, roles }));
  expect(steps.filter(({ action, address }) => action === 'delete' && !/Grants/.test(address))).toEqual([]);
  await sandbox.apply(program(ISOLATED));
  expect(await sandbox.plan()).toEqual([]);

  const other = { arn: `${nodeRole.arn}-2`, name: 'nodes-2' };
  const message = await refusal({ ...ISOLATED, karpenter: { nodeRole: other } });
  expect(message).toContain(`is now "${other.arn}", and this plan deletes the role or access entry`);
  expect(message).toContain('[prod/Leaver] The instance profile of running nodes was made by Terraform');
  expect(await sandbox.plan(program(ISOLATED))).toEqual([]);
});

it('restores a pool that was deleted by hand once its release is forgotten, and touches no other', async () => {
  await api().kubectl(['delete', 'nodepool', 'leaver']);
  await api().kubectl('delete secret -n kube-system -l owner=helm,name=nodepool-leaver'.split(' '));
  expect(summary(await sandbox.plan())).toEqual(['create helm_release']);
  await sandbox.applyPlan();
  expect(await classesOfPools()).toMatchObject({ leaver: 'leaver' });
});

it("ends in a destroy the instances that will not drain, but not when a pool is deleted, and never another's", async () => {
  const instances = [
    await launch('prod', 'mover'),
    await launch('prod', 'own'),
    await launch('prod', 'leaver'),
    await launch('prod', 'of-another-stack'),
    await launch('other', 'mover'),
  ];
  const states = () => Promise.all(instances.map(stateOf));
  const { Leaver, ...pools } = ISOLATED.pools;
  await sandbox.apply(
    program({ ...ISOLATED, pools: { ...pools, Own: { ...pools.Own, terminationGracePeriod: '1m' } } }),
  );
  expect(await states()).toEqual(Array(5).fill('running'));

  await api().request('PATCH', `${CLASSES}/b`, { metadata: { finalizers: ['karpenter.k8s.aws/termination'] } });
  let isOver = false;
  const destroying = sandbox.destroy().finally(() => (isOver = true));
  const deadline = Date.now() + PATIENCE_MS;
  while (!isOver && Date.now() < deadline && (await stateOf(instances[0])) === 'running') await sleep(500);
  await api().request('PATCH', `${CLASSES}/b`, { metadata: { finalizers: [] } });
  const steps = await destroying;
  expect(await states()).toEqual(['terminated', 'terminated', 'running', 'running', 'running']);
  expectOrder(steps, /_NodePool/, /DestroyDeadline/);
  expectOrder(steps, /EC2NodeClass/, /helm_release.Karpenter_Release/);
});
