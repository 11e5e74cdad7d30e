import { Addon } from 'cdktf-eks';
import { clusterIn, nodesIn } from '../support/clusters';
import { newStack, one, synth } from '../support/stack';
import { render } from '../support/terraform';

function program(version?: string) {
  const stack = newStack();
  const cluster = clusterIn(stack, { coreAddons: { kubeProxy: { version } } });
  nodesIn(stack, cluster);
  new Addon(stack, 'Metrics', { cluster, name: 'metrics-server', version });
  return stack;
}

it('"latest" installs what a look-up of the most recent version answers, and holds it anew', async () => {
  const mocks = { 'data.aws_eks_addon_version': { version: 'v9.0.0-eksbuild.1' } };
  const state = await render(program(' Latest'), { mocks });
  const [latest, usual] = [synth(program('latest')), synth(program())];
  for (const id of ['KubeProxy', 'Metrics']) {
    expect(state.one('aws_eks_addon', id).addon_version).toBe('v9.0.0-eksbuild.1');
    const lookUps = [latest, usual].map((json) => one(json, 'data.aws_eks_addon_version', id).most_recent);
    expect(lookUps).toEqual([true, undefined]);
    const [held, heldBefore] = [latest, usual].map((json) => one(json, 'terraform_data', `${id}_Version`));
    expect(held.triggers_replace).not.toEqual(heldBefore.triggers_replace);
  }
});
