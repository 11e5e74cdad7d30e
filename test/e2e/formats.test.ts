// What an earlier release left in users' state opens whole in this one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stacksOf } from '../support/examples';
import { FORMAT_PROGRAMS } from '../support/formats';
import { deletions, scenario } from '../support/sandbox';

for (const { name, folder } of FORMAT_PROGRAMS) {
  scenario(`the state of ${name} plans with nothing destroyed, replaced or rolled`, {}, async (sandbox) => {
    const stacks = stacksOf(readFileSync(join(folder, 'main.ts'), 'utf8'), folder);
    const deployments = stacks.map((_, index) => (index === 0 ? sandbox : sandbox.newDeployment()));
    for (const [index, stack] of stacks.entries()) {
      await deployments[index].apply(join(folder, 'output', stack.node.id));
    }
    const { groups } = sandbox.aws.region();
    groups.forEach(({ size }) => (size.desiredSize += 1));
    const sizes = () => [...groups.values()].map(({ size, refreshes }) => [size.desiredSize, refreshes.length]);
    const before = sizes();

    for (const [index, stack] of stacks.entries()) {
      const changes = await deployments[index].plan(stack);
      expect(changes.filter(({ actions }) => !['create', 'update'].includes(actions.join()))).toEqual([]);
      expect(changes.filter(({ type }) => type === 'aws_launch_template')).toEqual([]);
      expect(deletions(await deployments[index].applyPlan())).toEqual([]);
      expect(await deployments[index].plan()).toEqual([]);
    }
    expect(sizes()).toEqual(before);
    await sandbox.expectPodsToRun();
  });
}
