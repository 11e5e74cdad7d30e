import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as eks from 'cdktf-eks';
import { addressesOf, breaksOf } from '../support/addresses';
import { stacksOf } from '../support/examples';
import { FORMAT_PROGRAMS } from '../support/formats';
import { synth } from '../support/stack';

const programs = FORMAT_PROGRAMS.map(({ name, folder }) => ({
  name,
  folder,
  stacks: stacksOf(readFileSync(join(folder, 'main.ts'), 'utf8'), folder),
}));

it.each(programs)('keeps every address, provider alias and physical name of $name', ({ folder, stacks }) => {
  for (const stack of stacks) {
    const recorded = JSON.parse(readFileSync(join(folder, 'output', stack.node.id, 'cdk.tf.json'), 'utf8'));
    expect(breaksOf(addressesOf(recorded), synth(stack))).toEqual([]);
  }
});

it('has a recorded program for every construct of format 1', () => {
  const constructs = programs.flatMap(({ stacks }) => stacks.flatMap((stack) => stack.node.findAll()));
  const later: unknown[] = [
    eks.HelmController,
    eks.KubernetesObjects,
    eks.AutoModeNodePool,
    eks.AutoModeNodeClass,
    eks.Capability,
    eks.HybridNodeRole,
    eks.OidcIdentityProvider,
  ];
  const types = Object.values<any>(eks).filter(
    (type) => type.prototype instanceof eks.Component && !later.includes(type),
  );
  expect(types.filter((type) => !constructs.some((each) => each instanceof type))).toEqual([]);
});
