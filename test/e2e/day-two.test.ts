import { Addon, Cluster, ClusterAutoscaler, ManagedNodeGroup, NodeImage, SelfManagedNodeGroup } from 'cdktf-eks';
import { configMap, releaseOf } from '../support/releases';
import { expectOrder, summary, useSandbox } from '../support/sandbox';
import { newStack, SUBNET_IDS } from '../support/stack';

// One cluster lives through these tests in turn. Each edit that is applied stays in `code`.
const sandbox = useSandbox();
const { aws } = sandbox;
const admins = ['arn:aws:iam::123456789012:role/colleague'];
const code = {
  version: '1.35',
  minSize: 1,
  maxSize: 9,
  instanceTypes: ['m7g.large'],
  diskSizeGiB: 30,
  reversed: false,
  extraGroup: false,
  imageRevision: undefined as string | undefined,
  image: undefined as NodeImage | undefined,
};

function stackWith(edit: Partial<typeof code> = {}) {
  const { version, reversed, extraGroup, ...nodes } = { ...code, ...edit };
  const stack = newStack();
  const cluster = new Cluster(stack, 'Cluster', { name: 'prod', version, subnetIds: SUBNET_IDS, admins });
  const declarations = [
    () => new ManagedNodeGroup(stack, 'General', { cluster, ...nodes, tags: { team: 'web' } }),
    // The queue that draining needs takes a minute to make. The life cycle of the examples has it.
    () => new SelfManagedNodeGroup(stack, 'Batch', { cluster, ...nodes, drain: false }),
    () => extraGroup && new ManagedNodeGroup(stack, 'Extra', { cluster, ...nodes }),
    () => new Addon(stack, 'Metrics', { cluster, name: 'metrics-server' }),
    () => new ClusterAutoscaler(stack, 'Autoscaler', { cluster }),
    () => releaseOf(stack, 'App', cluster, [configMap('app')]),
  ];
  (reversed ? declarations.reverse() : declarations).forEach((declare) => declare());
  return stack;
}

const edited = (edit: Partial<typeof code>) => stackWith(Object.assign(code, edit));
const sizes = () => ['general', 'batch'].map((name) => aws.group(name).size.desiredSize);
const resize = (size: number) => ['general', 'batch'].forEach((name) => aws.resize(name, size));

beforeAll(() => sandbox.apply(stackWith()));

describe('unchanged code plans nothing', () => {
  it.each([
    ['after AWS recommends a new image', () => aws.catalog.publishImages()],
    ['after an add-on gets a new default version', () => aws.catalog.publishAddons()],
    ['after the autoscaler resizes the groups', () => resize(2)],
    ['when someone else runs the plan', () => (aws.caller = 'colleague')],
  ])('%s', async (_, happen) => {
    happen();
    expect(await sandbox.plan(stackWith()).finally(() => (aws.caller = 'deployer'))).toEqual([]);
  });

  it('when its declarations are reordered', async () => {
    expect(await sandbox.plan(stackWith({ reversed: true }))).toEqual([]);
  });
});

describe('an autoscaled group', () => {
  it('grows to a minSize raised above its live size', async () => {
    resize(2);
    await sandbox.apply(edited({ minSize: 4 }));
    expect(sizes()).toEqual([4, 4]);
  });

  it('keeps a live size that is above a raised minSize', async () => {
    resize(8);
    await sandbox.apply(edited({ minSize: 5 }));
    expect(sizes()).toEqual([8, 8]);
  });

  it('shrinks to a maxSize lowered below its live size', async () => {
    await sandbox.apply(edited({ minSize: 1, maxSize: 7 }));
    expect(sizes()).toEqual([7, 7]);
  });

  it('with new instance types is made first, as large as the old one was', async () => {
    resize(6);
    const steps = await sandbox.apply(edited({ instanceTypes: ['m8g.large', 'm7g.large'] }));
    expectOrder(steps, /create aws_eks_node_group/, /delete aws_eks_node_group/);
    expect(sizes()).toEqual([6, 6]);
    expect(aws.group('general').tags.get('team')?.Value).toBe('web');
    expect(await sandbox.plan()).toEqual([]);
  });

  it('takes an edit of its launch template after a new image, and then plans nothing', async () => {
    const image = () => sandbox.state.one('aws_launch_template', 'Batch').image_id;
    const [before, refreshes] = [image(), aws.group('batch').refreshes.length];
    aws.catalog.publishImages();
    await sandbox.apply(edited({ diskSizeGiB: 40 }));
    expect(image()).toBe(before);
    expect(aws.group('batch').refreshes).toHaveLength(refreshes + 1);
    expect(sizes()).toEqual([6, 6]);
    expect(await sandbox.plan()).toEqual([]);
  });
});

describe('a further group', () => {
  it.each([
    ['added', true, 'create'],
    ['removed', false, 'delete'],
  ])('touches nothing else when it is %s', async (_, extraGroup, action) => {
    const changes = await sandbox.plan(edited({ extraGroup }));
    expect(summary(changes)).toContain(`${action} aws_eks_node_group`);
    expect(changes.filter(({ address }) => !/\.Extra|^terraform_data\./.test(address))).toEqual([]);
    await sandbox.applyPlan();
  });
});

describe('a Kubernetes upgrade', () => {
  it('updates the control plane, then nodes and add-ons, then the autoscaler, and replaces none', async () => {
    const changes = await sandbox.plan(edited({ version: '1.36' }));
    const notInPlace = changes.filter(({ type, actions }) => type !== 'terraform_data' && actions.join() !== 'update');
    expect(summary(notInPlace)).toEqual([]);

    const steps = await sandbox.applyPlan();
    expectOrder(
      steps,
      /aws_eks_cluster/,
      /aws_eks_node_group|aws_autoscaling_group\.|aws_eks_addon/,
      /helm_release.Autoscaler/,
    );
    const { nodegroups, addons } = aws.cluster('prod');
    expect([...nodegroups.values()].map(({ version }) => version)).toEqual(['1.36']);
    expect(new Set([...addons.values()].map(({ addonVersion }) => addonVersion))).toEqual(
      new Set(['v1.36.0-eksbuild.2']),
    );
    expect(sandbox.state.one('aws_launch_template', 'Batch').image_id).toBe(
      aws.catalog.parameter(
        '/aws/service/eks/optimized-ami/1.36/amazon-linux-2023/arm64/standard/recommended/image_id',
      ),
    );
    expect(JSON.stringify(await sandbox.kubernetes('prod').get('deployment'))).toContain('cluster-autoscaler:v1.36.');
    await sandbox.expectPodsToRun();
    expect(sizes()).toEqual([6, 6]);
    expect(await sandbox.plan()).toEqual([]);
  });
});

describe('patching', () => {
  const managed = () => [...aws.cluster('prod').nodegroups.values()][0];

  it('takes the newest image once when imageRevision changes', async () => {
    const images = () => [managed().releaseVersion, sandbox.state.one('aws_launch_template', 'Batch').image_id];
    const before = images();
    aws.catalog.publishImages();
    await sandbox.apply(edited({ imageRevision: '2027-01' }));
    expect(images().filter((image) => before.includes(image))).toEqual([]);
  });

  it('goes back to an older, pinned release by making a new managed group first, at the same size', async () => {
    const steps = await sandbox.apply(edited({ imageRevision: undefined, image: NodeImage.release('v20260601') }));
    expectOrder(steps, /create aws_eks_node_group/, /delete aws_eks_node_group/);
    expect(managed().releaseVersion).toBe(sandbox.state.one('aws_launch_template', 'Batch').image_id);
    expect(sizes()).toEqual([6, 6]);
    expect(await sandbox.plan()).toEqual([]);
  });
});
