import { load } from 'js-yaml';
import { clusterIn, nodesIn, textVariable } from '../support/clusters';
import { newStack, SUBNET_IDS, synth } from '../support/stack';
import { renderEach, validate } from '../support/terraform';

/** Only the plan knows its region and its instance type. */
function stackWithPlugins() {
  const stack = newStack({ region: undefined });
  const instanceTypes = [textVariable(stack, 'type', 'p5.48xlarge')];
  nodesIn(stack, clusterIn(stack), {
    instanceTypes,
    accelerator: 'nvidia',
    efaInterfaces: 1,
    subnetIds: [SUBNET_IDS[0]],
  });
  return stack;
}

it('is valid', async () => {
  expect(await validate(stackWithPlugins())).toEqual([]);
});

it("pulls the EFA plugin from the region's registry, and warns where an image may be out of reach", async () => {
  const stack = stackWithPlugins();
  // `terraform test` renders nothing after a failed `check`, of which a plan only warns. So these become outputs.
  for (const [id, { assert }] of Object.entries<any>(synth(stack).check)) {
    const device = /Reach-(nvidia|efa)/.exec(id)?.[1];
    if (device) {
      stack.addOverride(`output.${device}.value`, assert.condition);
      stack.addOverride(`check.${id}.assert.condition`, assert.condition.replace(/}$/, ' || true}'));
    }
  }
  const regions = ['eu-west-1', 'af-south-1', 'us-gov-west-1', 'cn-north-1', 'us-iso-east-1', 'eusc-de-east-1'];
  const states = await renderEach(
    stack,
    regions.map((region) => ({ region })),
  );
  const outcomes = states.map((state) => {
    const [efa] = (load(state.one('helm_release', 'DevicePlugins').values[0]) as any).objects;
    const warned = ['nvidia', 'efa'].filter((device) => !state.outputs[device]);
    return [efa.spec.template.spec.containers[0].image.split('/')[0], ...warned];
  });
  expect(outcomes).toEqual([
    ['602401143452.dkr.ecr.eu-west-1.amazonaws.com'],
    ['877085696533.dkr.ecr.af-south-1.amazonaws.com'],
    ['013241004608.dkr.ecr.us-gov-west-1.amazonaws.com'],
    ['918309763551.dkr.ecr.cn-north-1.amazonaws.com.cn', 'nvidia'],
    ['725322719131.dkr.ecr.us-iso-east-1.c2s.ic.gov', 'nvidia'],
    ['602401143452.dkr.ecr.us-west-2.amazonaws.com', 'efa'],
  ]);
});
