import { FargateProfile, NodeRole } from 'cdktf-eks';
import { Departures } from '../support/aws/departures';
import { fleet } from '../support/nodes';
import { expectOrder, scenario } from '../support/sandbox';
import { enginesFor } from '../support/sweeps';

const RETIRING = ['cdktf-eks/retiring'];

interface Code {
  readonly web?: object | false;
  readonly batch?: object | false;
  readonly extra?: object;
  readonly ownRole?: boolean;
}

function stackWith({ web = {}, batch = {}, extra, ownRole }: Code) {
  const { stack, cluster, group } = fleet();
  const role = ownRole ? new NodeRole(stack, 'Role', { cluster }) : undefined;
  new FargateProfile(stack, 'System', { cluster, selectors: [{ namespace: 'kube-system' }] });
  if (web) group('managed', { maxSize: 9, maxUnavailable: 2, ...web }, 'Web');
  if (batch) group('selfManaged', { maxSize: 9, maxUnavailablePercentage: 50, role, ...batch }, 'Batch');
  if (extra) group('managed', { instanceTypes: ['c7i.large'], ...extra }, 'Extra');
  return stack;
}

for (const engine of enginesFor('terraform')) {
  scenario(`groups that ${engine} replaces or deletes lose a few nodes at a time`, { engine }, async (sandbox) => {
    const { aws } = sandbox;
    const departures = Departures.of(aws.region());
    const left = (part: string) =>
      departures.log.filter(({ group }) => group.includes(part)).map(({ group, ...rest }) => rest);
    const steps = (taints: string[], ...pairs: number[][]) =>
      pairs.map(([nodes, maxSize]) => ({ nodes, maxSize, drained: true, taints }));

    await sandbox.apply(stackWith({}));
    aws.resize('Web', 5);
    aws.resize('Batch', 4);
    const [oldWeb, oldBatch] = [aws.group('Web'), aws.group('Batch')];

    // A drain that never ends fails the apply, and the old group stays.
    const replaced = { web: { instanceTypes: ['m7i.large'] } };
    departures.stuck = true;
    await expect(sandbox.apply(stackWith(replaced))).rejects.toThrow(
      /still\s+has\s+5\s+nodes,\s+and\s+should\s+have\s+3/,
    );
    expect(aws.region().groups.size).toBe(3);
    expect(oldWeb.size.desiredSize).toBe(3);

    // The next goes on. It also gives a group another role, whose old nodes keep their access until they are gone.
    departures.stuck = false;
    const resumed = await sandbox.apply(stackWith({ ...replaced, ownRole: true }));
    expect(left('Web')).toEqual(steps(RETIRING, [2, 3], [2, 1], [1, 1]));
    expect(left('Batch')).toEqual(steps([], [2, 2], [2, 0]));
    expect([aws.group('Web').size.desiredSize, aws.group('Batch').size.desiredSize]).toEqual([5, 4]);
    expect([oldBatch.refreshes, aws.group('Batch').refreshes]).toEqual([[], []]);
    expectOrder(resumed, /delete aws_autoscaling_group\./, /delete aws_(eks_access_entry|iam_instance_profile)/);
    expect(await sandbox.plan()).toEqual([]);

    // The last self-managed group goes with its handler, and the managed one gives way to another.
    departures.log.length = 0;
    const deleted = await sandbox.apply(stackWith({ web: false, batch: false, extra: {} }));
    expect(left('Web')).toEqual(steps(RETIRING, [2, 3], [2, 1], [1, 1]));
    expect(left('Batch')).toEqual(steps([], [2, 2], [2, 0]));
    expectOrder(deleted, /delete terraform_data.*Retirement/, /delete helm_release.*TerminationHandler/);
    expect(await sandbox.plan()).toEqual([]);

    // A destroy has nowhere to move pods to, and does not wait.
    departures.log.length = 0;
    await sandbox.destroy();
    expect(left('Extra')).toEqual(steps([], [1, 0]));
    expect(await aws.leftovers()).toEqual([]);
  });
}
