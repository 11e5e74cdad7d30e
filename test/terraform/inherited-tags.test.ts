import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, Aspects, Fn, TerraformLocal, TerraformStack, TerraformVariable, Token } from 'cdktf';
import * as eks from 'cdktf-eks';
import type { IConstruct } from 'constructs';
import { load } from 'js-yaml';
import { clusterIn, nodesIn, roleNamed } from '../support/clusters';
import { all, newStack, one, synth, warningsOf } from '../support/stack';
import { type State, attemptEach, render } from '../support/terraform';

const SIZES = { instanceTypes: ['m6i.large'], minSize: 2, maxSize: 3 };

/** As cdktf's documentation of aspects teaches it. */
function tagEverything(scope: IConstruct, tags: object, isOverriding = false) {
  Aspects.of(scope).add({
    visit(node: any) {
      if ('tags' in node && 'tagsInput' in node) {
        node.tags = isOverriding ? { ...node.tagsInput, ...tags } : { ...tags, ...node.tagsInput };
      }
    },
  });
}

function program(defaultTags?: (stack: TerraformStack) => any, clusterProps = {}, balancerProps = {}) {
  const stack = new TerraformStack(new App(), 'prod');
  const cluster = clusterIn(stack, { tags: { team: 'own' }, ...clusterProps });
  new eks.ManagedNodeGroup(stack, 'Managed', { cluster, ...SIZES });
  new eks.SelfManagedNodeGroup(stack, 'Own', { cluster, ...SIZES, drain: false });
  const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
  new eks.KarpenterNodePool(stack, 'Pool', { karpenter });
  new eks.LoadBalancerController(stack, 'Balancer', { cluster, ...balancerProps });
  new eks.Addon(stack, 'Ebs', { cluster, name: 'aws-ebs-csi-driver' });
  new AwsProvider(stack, 'aws', { region: 'eu-west-1', defaultTags: defaultTags && [{ tags: defaultTags(stack) }] });
  return stack;
}

/** The tags of everything that costs money and that Terraform does not make itself. */
function tagsOfEach(state: State): Record<string, any> {
  const byKey = (blocks: any[]) => Object.fromEntries(blocks.map(({ key, value }) => [key, value]));
  const valuesOf = (id: string): any => load(state.one('helm_release', id).values[0]);
  const launched = ['Managed', 'Own'].flatMap((id) =>
    state
      .one('aws_launch_template', id)
      .tag_specifications.map(({ resource_type, tags }: any) => [`${id} ${resource_type}`, tags]),
  );
  return {
    ...Object.fromEntries(launched),
    'managed Auto Scaling group': byKey(state.all('aws_autoscaling_group_tag').map(({ tag }) => tag[0])),
    'self-managed Auto Scaling group': byKey(state.one('aws_autoscaling_group', 'Own').tag),
    "Karpenter's nodes": valuesOf('OwnNodeClass_EC2').objects[0].spec.tags,
    'load balancers': valuesOf('Balancer_Release').defaultTags,
    'persistent volumes': JSON.parse(state.one('aws_eks_addon', 'Ebs').configuration_values).controller.extraVolumeTags,
  };
}

function expectEverywhere(state: State, tags: object) {
  const found = tagsOfEach(state);
  expect(Object.keys(found)).toHaveLength(11);
  expect(found).toEqual(Object.fromEntries(Object.keys(found).map((name) => [name, expect.objectContaining(tags)])));
}

describe('instances, volumes, Auto Scaling groups and load balancers', () => {
  it("get the provider's defaultTags and an aspect's, below their own", async () => {
    const stack = program((its) => ({
      centre: '4711',
      team: 'default',
      layer: 'default',
      stage: new TerraformVariable(its, 'stage', { default: 'live' }).stringValue,
      written: '${upper("by hand")}',
      untyped: new TerraformVariable(its, 'untyped', { default: 7 }).value,
      mixed: `\${upper("a")}-${new TerraformVariable(its, 'mixed', { default: 'b' }).stringValue}`,
      number: 12,
    }));
    tagEverything(stack, { owner: 'platform', team: 'aspect', layer: 'aspect' });
    const wanted = { centre: '4711', stage: 'live', written: 'BY HAND', owner: 'platform', layer: 'aspect' };
    expectEverywhere(await render(stack), { ...wanted, team: 'own', untyped: '7', mixed: 'A-b', number: '12' });
  });

  it('follow an aspect that overrides a tag', async () => {
    const stack = program();
    tagEverything(stack, { team: 'aspect' }, true);
    expectEverywhere(await render(stack), { team: 'aspect' });
  });

  it('get a whole map that is a variable, but for volatile keys and those that Karpenter sets', async () => {
    const variable = (its: TerraformStack) =>
      Token.asStringMap(new TerraformVariable(its, 'tags', { type: 'map(string)' }).value);
    const tags = { centre: '4711', team: 'default', release: 'abc', GitSha: 'abc', 'karpenter.sh/nodepool': 'x' };
    const [sound, odd] = await attemptEach(program(variable, { volatileTagKeys: ['release'] }), [
      { variables: { tags } },
      { variables: { tags: { note: 'a: b' } } },
    ]);
    expect(sound.errors).toEqual([]);
    expectEverywhere(sound.state!, { centre: '4711', team: 'own' });
    expect(JSON.stringify(tagsOfEach(sound.state!))).not.toMatch(/release|GitSha/);
    expect(tagsOfEach(sound.state!)["Karpenter's nodes"]).toEqual({ centre: '4711', team: 'own' });
    expect(odd.errors).toContainEqual(expect.stringMatching(/prod\/Ebs.*\["note"\] cannot pass.*extraVolumeTags/s));
  });
});

it('a volatile key changes nothing but the provider', () => {
  const stack = program(() => ({ release: 'abc' }), { volatileTagKeys: ['release'] });
  expect(synth(stack).resource).toEqual(synth(program()).resource);
});

it.each(['0123456789abcdef0123456789abcdef01234567', '2027-01-07T14:00:00.000Z', Fn.timestamp()])(
  'a value that changes with each deploy stays off the nodes, with one warning (%#)',
  (deploy) => {
    const stack = program(() => ({ deploy }));
    expect(synth(stack).resource).toEqual(synth(program()).resource);
    expect(warningsOf(stack).filter((each) => each.includes('volatileTagKeys'))).toHaveLength(1);
  },
);

it.each<[string, (stack: TerraformStack) => unknown]>([
  ['a short commit', () => ({ 'git-commit': '0123abc' })],
  ['a variable for the build', (its) => ({ BuildNumber: new TerraformVariable(its, 'build', {}).stringValue })],
  ['a local', (its) => ({ at: new TerraformLocal(its, 'now', Fn.timestamp()).asString })],
  ['a local map', (its) => new TerraformLocal(its, 'tags', { at: Fn.timestamp() }).expression],
  ['a merged map', (its) => Fn.merge([new TerraformVariable(its, 'tags', {}).value, { at: Fn.timestamp() }])],
])('%s stays off the nodes too', (_, defaultTags) => {
  const stack = program(defaultTags);
  expect(synth(stack).resource).toEqual(synth(program()).resource);
  expect(warningsOf(stack).filter((each) => each.includes('volatileTagKeys'))).toHaveLength(1);
});

it('the steady tags of a local map, and of a merged one whose volatile key is named, are passed on', async () => {
  const tags = { commitment: 'none', at: Fn.timestamp() };
  const stacks = [
    program((its) => new TerraformLocal(its, 'tags', tags).expression),
    program(() => Fn.merge([tags]), { volatileTagKeys: ['at'] }),
  ];
  for (const stack of stacks) {
    const state = await render(stack);
    expectEverywhere(state, { commitment: 'none' });
    expect(Object.values(tagsOfEach(state)).filter((each) => 'at' in each)).toEqual([]);
  }
});

it.each(['kubernetes.io/cluster/prod', 'eks:cluster-name'])('the default tag %s is left to EKS', (key) => {
  const groupsOf = (stack: TerraformStack) =>
    ['aws_autoscaling_group_tag', 'aws_autoscaling_group', 'aws_launch_template'].map((type) =>
      all(synth(stack), type),
    );
  expect(groupsOf(program(() => ({ [key]: 'shared' })))).toEqual(groupsOf(program()));
});

it('no controller gets a tag with which it would not start', async () => {
  const defaults = { 'kubernetes.io/role': 'x', 'elbv2.k8s.aws/cluster': 'x', CSIVolumeName: 'x' };
  const stack = program(() => defaults, { tags: { team: 'own', 'ebs.csi.aws.com/cluster': 'x' } });
  const { 'persistent volumes': volumes, 'load balancers': balancers } = tagsOfEach(await render(stack));
  expect([volumes, balancers]).toEqual([{ team: 'own' }, { team: 'own' }]);
});

it("a moved group's inherited tags keep their addresses", () => {
  const tagsIn = (id: string, movedFrom?: string) => {
    const stack = newStack({ defaultTags: [{ tags: { centre: '4711' } }] });
    nodesIn(stack, clusterIn(stack), { movedFrom }, id);
    return all(synth(stack), 'aws_autoscaling_group_tag').map(({ address, tag }) => [address, tag.key]);
  };
  expect(tagsIn('Old')).toEqual([[expect.any(String), 'centre']]);
  expect(tagsIn('New', 'Old')).toEqual(tagsIn('Old'));
});

it("beside the user's own launch template, the Auto Scaling group gets them, and hands them on if it is ours", () => {
  const stack = newStack({ defaultTags: [{ tags: { centre: '4711' } }] });
  const props = { cluster: clusterIn(stack), ...SIZES, launchTemplate: { id: 'lt-0123456789abcdef0', version: 1 } };
  new eks.ManagedNodeGroup(stack, 'Managed', props);
  new eks.SelfManagedNodeGroup(stack, 'Own', { ...props, role: roleNamed('nodes'), drain: false });
  const json = synth(stack);
  const tag = { key: 'centre', value: '4711' };
  expect(one(json, 'aws_autoscaling_group_tag').tag).toMatchObject(tag);
  expect(one(json, 'aws_autoscaling_group').tag).toContainEqual({ ...tag, propagate_at_launch: true });
});

it('a second synth gives the same output', () => {
  const stack = program(() => ({ centre: '4711' }));
  expect(synth(stack)).toEqual(synth(stack));
});

it('an inherited tag that a controller cannot take is left out there with a warning, and null leaves one out', async () => {
  const stack = program(() => ({ note: 'a: b', centre: '4711' }), {}, { values: { defaultTags: { centre: null } } });
  expect(tagsOfEach(await render(stack))['load balancers']).toEqual({ team: 'own' });
  expect(warningsOf(stack)).toContainEqual(expect.stringMatching(/"note" \("a: b"\) cannot pass.*values.defaultTags/));
});

it('refuses inherited tags that bring a group past 50', () => {
  const many = Object.fromEntries(Array.from({ length: 44 }, (_, index) => [`key${index}`, 'x']));
  expect(() => synth(program(() => many))).toThrow(/prod\/Managed\] tags come to 52 with the provider's defaultTags/);
});
