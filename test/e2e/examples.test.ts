// Every example is applied in this tier. Those that no other file looks at more closely live their whole life here.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { clusterIn, nodesIn } from '../support/clusters';
import { EXAMPLES, loadExample } from '../support/examples';
import { expectLifeCycle, scenario } from '../support/sandbox';
import { newStack, SUBNET_IDS, synth } from '../support/stack';

const APPLIED_ELSEWHERE = {
  'life-cycle': ['quick-start', 'autoscaling', 'node-kinds'],
  karpenter: ['karpenter', 'china'],
  production: ['production'],
  platform: ['platform'],
  examples: ['existing'],
};

it.each(Object.entries(APPLIED_ELSEWHERE))('%s.test.ts loads %s', (file, names) => {
  const source = readFileSync(join(__dirname, `${file}.test.ts`), 'utf8');
  names.forEach((name) => expect(source).toContain(`loadExample('${name}'`));
});

for (const name of EXAMPLES.filter((each) => !Object.values(APPLIED_ELSEWHERE).flat().includes(each))) {
  scenario(`the ${name} example applies, runs its pods, plans nothing and is destroyed`, {}, async (sandbox) => {
    const [stack] = loadExample(name);
    if (synth(stack).variable?.subnet_ids) sandbox.variables.subnet_ids = SUBNET_IDS;
    await expectLifeCycle(sandbox, stack);
  });
}

scenario(
  'the existing example runs its pods on the nodes that the cluster had, and leaves them',
  {},
  async (sandbox) => {
    const base = newStack({}, 'base');
    nodesIn(base, clusterIn(base, { subnetIds: await sandbox.aws.subnetIds() }));
    await sandbox.newDeployment().apply(base);
    const before = await sandbox.aws.leftovers();

    await sandbox.apply(loadExample('existing')[0]);
    expect(await sandbox.plan()).toEqual([]);
    await sandbox.expectPodsToRun();
    expect(await sandbox.kubernetes('prod').get('deployment')).toHaveLength(2);
    await sandbox.destroy();
    expect(await sandbox.aws.leftovers()).toEqual(before);
  },
);
