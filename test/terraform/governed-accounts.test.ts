import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { clusterIn, roleNamed } from '../support/clusters';
import { SAMPLES, declareEverything } from '../support/everything';
import { all, newStack, synth } from '../support/stack';
import { type State, render } from '../support/terraform';

const REGIONS = { East: 'us-east-2', West: 'us-west-2' };
const permissionsBoundary = 'arn:aws:iam::123456789012:policy/boundary';
const tags = { 'cost-centre': '4711' };

describe('every construct, in two regions of one stack with no default provider', () => {
  let json: any;
  let state: State;

  beforeAll(async () => {
    const stack = new TerraformStack(new App(), 'prod');
    for (const [alias, region] of Object.entries(REGIONS)) {
      const scope = new Construct(stack, alias) as TerraformStack;
      const provider = new AwsProvider(stack, `${alias}Provider`, { alias, region });
      const rules = { provider, permissionsBoundary, iamPath: '/platform/', tags };
      const cluster = clusterIn(scope, {
        ...rules,
        admins: [roleNamed('admin').arn],
        privateAccessCidrs: ['10.0.0.0/8'],
      });
      clusterIn(scope, { ...rules, name: 'auto', autoMode: true }, 'Auto');
      declareEverything(scope, cluster, {
        edit: (id, props) => (id === 'Network' ? { ...props, provider, tags } : props),
      });
    }
    json = synth(stack);
    state = await render(stack);
  });

  const addressesOf = (resources: any[]) => resources.map(({ address }) => address);

  it('gives every role the boundary, and every role and instance profile the path', () => {
    const roles = state.all('aws_iam_role');
    const withPaths = [...roles, ...state.all('aws_iam_instance_profile'), ...state.all('aws_iam_policy')];
    expect(roles.length).toBeGreaterThan(20);
    expect(addressesOf(roles.filter((role) => role.permissions_boundary !== permissionsBoundary))).toEqual([]);
    expect(addressesOf(withPaths.filter(({ path }) => path !== '/platform/'))).toEqual([]);
  });

  it("tags every resource that the provider's schema calls taggable", () => {
    const taggable = state.resources.filter((each) => each.address.startsWith('aws_') && 'tags_all' in each);
    expect(new Set(taggable.map(({ address }) => address.split('.')[0])).size).toBeGreaterThan(20);
    expect(addressesOf(taggable.filter((each) => each.tags?.['cost-centre'] !== '4711'))).toEqual([]);
  });

  it('tags Auto Scaling groups, and the instances and volumes of launch templates', () => {
    const group = state.one('aws_autoscaling_group', 'East_Spot');
    expect(group.tag).toContainEqual(expect.objectContaining({ key: 'cost-centre', value: '4711' }));
    const tagged = state
      .one('aws_launch_template', 'East_System')
      .tag_specifications.filter((each: any) => each.tags['cost-centre']);
    expect(tagged.map(({ resource_type }: any) => resource_type)).toEqual(
      expect.arrayContaining(['instance', 'volume']),
    );
  });

  it.each(Object.entries(REGIONS))('keeps all of %s on its own providers and in %s', (alias, region) => {
    const types = [...Object.keys(json.resource), ...Object.keys(json.data).map((type) => `data.${type}`)];
    const blocks = types.filter((type) => /aws_|helm_/.test(type)).flatMap((type) => all(json, type));
    const own = blocks.filter(({ address }) => address.includes(alias));
    const helm = json.provider.helm
      .map((each: any) => `helm.${each.alias}`)
      .filter((name: string) => name.includes(alias));
    expect(own).toHaveLength(blocks.length / 2);
    expect([...new Set(own.map(({ provider }) => provider))].sort()).toEqual([`aws.${alias}`, ...helm.sort()]);
    const rendered = JSON.stringify(state.resources.filter(({ address }) => address.includes(`.${alias}_`)));
    expect([...new Set(rendered.match(/us-(east|west)-2/g))]).toEqual([region]);
  });

  it("gives the two regions' roles different names, as IAM is global", () => {
    const names = all(json, 'aws_iam_role').map(({ name, name_prefix }) => name ?? name_prefix);
    expect(new Set(names).size).toBe(names.length);
  });
});

it('makes and changes no role when every role is brought', () => {
  const stack = newStack();
  const brought = { role: roleNamed('cluster'), deployers: [roleNamed('ci').arn] };
  const coreAddons = { vpcCni: { role: roleNamed('cni') } };
  const cluster = clusterIn(stack, { ...brought, coreAddons });
  clusterIn(stack, { ...brought, name: 'auto', autoMode: { nodeRole: roleNamed('auto') } }, 'Auto');
  // These are roles and nothing else.
  const ids = Object.keys(SAMPLES).filter((id) => !['NodeRole', 'OwnControllerRole', 'OnPremises'].includes(id));
  const secondRoles: any = {
    Karpenter: { nodeRole: roleNamed('karpenter-nodes') },
    Nights: { jobRole: roleNamed('job') },
  };
  const roleless = ['Viewers', 'Reports', 'Network', 'OwnQueue', 'LargeDisk', 'Batch', 'SignIn', 'Objects'];
  const declared = declareEverything(stack, cluster, {
    ids,
    edit: (id, { statements, ...props }) =>
      roleless.includes(id) || id === 'NodeRole' ? props : { ...props, role: roleNamed(id), ...secondRoles[id] },
  });
  // A sample asks for it before its props are edited.
  stack.node.tryRemoveChild(declared.NodeRole.node.id);
  const json = synth(stack);
  const iam = Object.keys(json.resource).filter((type) => /^aws_iam_(role|policy)/.test(type));
  expect(iam.flatMap((type) => all(json, type)).map(({ address }) => address)).toEqual([]);
});
