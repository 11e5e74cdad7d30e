import { TerraformOutput, TerraformVariable } from 'cdktf';
import {
  Cluster,
  Karpenter,
  KarpenterControllerRole,
  KarpenterInterruptionQueue,
  KarpenterNodePool,
  NodeImage,
  NodeRole,
  OperatingSystem,
} from 'cdktf-eks';
import { actionsIn, isAllowed, policiesOf, unknownActions } from '../support/iam';
import { karpenterObjects, valuesOf, withKarpenter } from '../support/karpenter';
import {
  documentedPermissions,
  permissionsOf,
  type Subject,
  UPSTREAM_POLICY,
  upstreamPermissions,
} from '../support/karpenter-policy';
import { newStack, SUBNET_IDS } from '../support/stack';
import { ACCOUNT, ALL_REGIONS, attemptEach, placeOf, render, renderEach, type State } from '../support/terraform';
import { UPSTREAM_FOLDER } from '../support/upstream';

const KEY = `arn:aws:kms:eu-west-1:${ACCOUNT}:key/disks`;
const specOf = (state: State, kind: string, name: string) =>
  karpenterObjects(state).find((each) => each.kind === kind && each.metadata.name === name).spec;

describe("the controller's role alone, for the longest cluster name in every partition,", () => {
  const cluster = 'c'.repeat(100);
  let cases: { state: State; subject: Subject; policy: any }[];

  beforeAll(async () => {
    const stack = newStack({ region: undefined });
    const eks = new Cluster(stack, 'Cluster', { name: cluster, version: '1.36', subnetIds: SUBNET_IDS });
    const nodeRole = new NodeRole(stack, 'Nodes', { cluster: eks, name: 'n'.repeat(64) });
    const queue = new KarpenterInterruptionQueue(stack, 'Queue', { cluster: eks, name: 'q'.repeat(80) });
    new KarpenterControllerRole(stack, 'Controller', { cluster: eks, nodeRole, interruptionQueueArn: queue.arn });
    const states = await renderEach(
      stack,
      ALL_REGIONS.map((region) => ({ region })),
    );
    cases = states.map((state, index) => ({
      state,
      policy: policiesOf(state, state.one('aws_iam_role', 'Controller'))[0],
      subject: {
        place: placeOf(ALL_REGIONS[index]),
        cluster,
        nodeRoleArn: state.one('aws_iam_role', 'Nodes').arn,
        queueArn: state.one('aws_sqs_queue').arn,
      },
    }));
  });

  const source = UPSTREAM_POLICY ? "upstream's policy" : 'our list';
  if (!UPSTREAM_POLICY) {
    process.stderr.write(`Karpenter's policy is NOT compared with upstream's, as ${UPSTREAM_FOLDER} is missing.\n`);
  }

  it(`allows what ${source} allows, and beyond that only the creation of spot's service-linked role`, () => {
    for (const { policy, subject } of cases) {
      const role = subject.place.arn('iam', 'role/aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot');
      const spot = `Allow | iam:CreateServiceLinkedRole | ${role} | StringEquals iam:AWSServiceName=spot.amazonaws.com`;
      expect(permissionsOf(policy.Statement)).toEqual([...documentedPermissions(subject), spot].sort());
      if (UPSTREAM_POLICY)
        expect(documentedPermissions(subject)).toEqual(upstreamPermissions(UPSTREAM_POLICY, subject));
    }
  });

  it("fits IAM's limit with room for the longest path of the node role", () => {
    for (const { policy } of cases) expect(JSON.stringify(policy).length + 512).toBeLessThan(10_240);
  });

  it("ends this cluster's instances and no others", async () => {
    const [{ state, subject }] = cases;
    const mayEnd = (owner: string) =>
      isAllowed(
        state,
        state.one('aws_iam_role', 'Controller'),
        'ec2:TerminateInstances',
        subject.place.arn('ec2', 'instance/i-1'),
        {
          [`aws:ResourceTag/kubernetes.io/cluster/${owner}`]: 'owned',
          'aws:ResourceTag/karpenter.sh/nodepool': 'general',
        },
      );
    expect([await mayEnd(cluster), await mayEnd('other')]).toEqual([true, false]);
  });

  it('has a queue that five rules fill', () => {
    const [{ state, subject }] = cases;
    const patterns = state.all('aws_cloudwatch_event_rule').map(({ event_pattern }) => JSON.parse(event_pattern));
    expect(patterns.map((pattern) => `${pattern.source}: ${pattern['detail-type']}`).sort()).toEqual([
      'aws.ec2: EC2 Capacity Reservation Instance Interruption Warning',
      'aws.ec2: EC2 Instance Rebalance Recommendation',
      'aws.ec2: EC2 Instance State-change Notification',
      'aws.ec2: EC2 Spot Instance Interruption Warning',
      'aws.health: AWS Health Event',
    ]);
    expect(state.all('aws_cloudwatch_event_target').map(({ arn }) => arn)).toEqual(Array(5).fill(subject.queueArn));
  });
});

describe('pools with every option', () => {
  let state: State;

  beforeAll(async () => {
    const { stack, cluster, karpenter, pool, nodeClass } = withKarpenter({
      cluster: {
        tags: { team: 'platform', 'kubernetes.io/cluster/prod': 'owned' },
        coreAddons: { vpcCni: { prefixDelegation: true } },
      },
      karpenter: {
        values: {
          podAnnotations: { scrape: true },
          controller: { image: { tag: 'patched' }, env: [{ name: 'A', value: 1 }] },
        },
      },
    });
    pool(
      {
        os: OperatingSystem.bottlerocket({ settings: { motd: '{{ hi }} ${there}' } }),
        image: NodeImage.release('1.50.0'),
        instanceTypes: ['p5.48xlarge'],
        metadataHopLimit: 2,
        diskSizeGiB: 200,
        disk: { iops: 6000, throughputMiBps: 500, kmsKeyArn: KEY },
        extraVolumes: [{ deviceName: '/dev/xvdf', sizeGiB: 50, type: 'gp2' }],
        instanceStoreRaid: true,
        kubelet: { cpuCfsQuota: false },
        role: new NodeRole(stack, 'Own', { cluster }),
        subnetIds: [SUBNET_IDS[0]],
        securityGroupIds: ['sg-0abc'],
        placementGroup: 'near',
        capacityReservation: { id: 'cr-0abc', capacityBlock: true },
        efaInterfaces: 2,
        tags: { job: 'training' },
        labels: { gpu: true },
        annotations: { port: 80 },
        taints: [{ key: 'a', value: '', effect: 'NoSchedule' }],
        startupTaints: [{ key: 'b', value: 'c', effect: 'NoExecute' }],
        expireAfter: '7d',
        replicas: 2,
        spec: { disruption: { budgets: [{ nodes: 1 }] } },
      },
      'Full',
    );
    pool({ os: OperatingSystem.windows() }, 'Windows');
    pool({ nodeClassSpec: { amiSelectorTerms: [{ ssmParameter: '/images/golden' }] } }, 'Golden');
    nodeClass({
      role: { arn: `arn:aws:iam::${ACCOUNT}:role/theirs`, name: 'theirs' },
      instanceProfile: 'their-profile',
    });
    new TerraformOutput(stack, 'policy', { value: karpenter.policyJson });
    state = await render(stack);
  });

  it('put each one in the class', () => {
    const ebs = { encrypted: true, kmsKeyID: KEY, deleteOnTermination: true, volumeType: 'gp3' };
    expect(specOf(state, 'EC2NodeClass', 'full')).toEqual({
      amiFamily: 'Bottlerocket',
      amiSelectorTerms: [{ id: state.one('data.aws_ssm_parameter', 'nvidia-x86-64-1-50-0').insecure_value }],
      role: state.one('aws_iam_role', 'Own').name,
      subnetSelectorTerms: [{ id: SUBNET_IDS[0] }],
      securityGroupSelectorTerms: [
        { id: state.one('aws_eks_cluster').vpc_config[0].cluster_security_group_id },
        { id: 'sg-0abc' },
      ],
      capacityReservationSelectorTerms: [{ id: 'cr-0abc' }],
      placementGroupSelector: { name: 'near' },
      networkInterfaces: [
        { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' },
        { networkCardIndex: 0, deviceIndex: 1, interfaceType: 'efa-only' },
        { networkCardIndex: 1, deviceIndex: 0, interfaceType: 'efa-only' },
      ],
      blockDeviceMappings: [
        { deviceName: '/dev/xvda', ebs: { ...ebs, volumeSize: '6Gi' } },
        {
          deviceName: '/dev/xvdb',
          rootVolume: true,
          ebs: { ...ebs, volumeSize: '200Gi', iops: 6000, throughput: 500 },
        },
        { deviceName: '/dev/xvdf', ebs: { ...ebs, volumeSize: '50Gi', volumeType: 'gp2' } },
      ],
      instanceStorePolicy: 'RAID0',
      kubelet: { maxPods: 250, cpuCFSQuota: false },
      metadataOptions: { httpEndpoint: 'enabled', httpTokens: 'required', httpPutResponseHopLimit: 2 },
      tags: { team: 'platform', job: 'training' },
      userData: expect.stringContaining('motd = "{{ hi }} ${there}"'),
    });
    expect(specOf(state, 'EC2NodeClass', 'shared')).toMatchObject({
      instanceProfile: 'their-profile',
      amiSelectorTerms: { length: 2 },
    });
    expect(specOf(state, 'EC2NodeClass', 'shared')).not.toHaveProperty('role');
  });

  it('or in the pool', () => {
    expect(specOf(state, 'NodePool', 'full')).toEqual({
      replicas: 2,
      disruption: {
        consolidationPolicy: 'WhenEmptyOrUnderutilized',
        consolidateAfter: '1m',
        budgets: [{ nodes: '1' }],
      },
      template: {
        metadata: { labels: { gpu: 'true' }, annotations: { port: '80' } },
        spec: {
          nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'full' },
          requirements: expect.arrayContaining([
            { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['reserved', 'on-demand'] },
          ]),
          taints: [{ key: 'a', effect: 'NoSchedule' }],
          startupTaints: [{ key: 'b', value: 'c', effect: 'NoExecute' }],
          expireAfter: '168h',
        },
      },
    });
  });

  it('give each role the access entry of its system', () => {
    const typeOf = (name: string) =>
      state
        .all('aws_eks_access_entry')
        .find(({ principal_arn }) => principal_arn.endsWith(`/${specOf(state, 'EC2NodeClass', name).role}`)).type;
    expect(['full', 'golden', 'windows'].map(typeOf)).toEqual(['EC2_LINUX', 'EC2_LINUX', 'EC2_WINDOWS']);
  });

  it("extend the controller's policy to their roles, keys and parameters, and to no others", async () => {
    const controller = state.one('aws_iam_role', 'Karpenter_Controller');
    const { arn } = placeOf('eu-west-1');
    const context = { 'iam:PassedToService': 'ec2.amazonaws.com' };
    const mayPass = (role: string) => isAllowed(state, controller, 'iam:PassRole', role, context);
    for (const id of ['Own', 'KarpenterNodeRole', 'KarpenterWindowsNodeRole']) {
      expect(await mayPass(state.one('aws_iam_role', id).arn)).toBe(true);
    }
    expect([await mayPass(arn('iam', 'role/theirs')), await mayPass(arn('iam', 'role/admin'))]).toEqual([true, false]);
    const mayRead = (name: string) => isAllowed(state, controller, 'ssm:GetParameter', arn('ssm', `parameter${name}`));
    expect([await mayRead('/images/golden'), await mayRead('/secret')]).toEqual([true, false]);
    // The simulator allows no use of a key whose own policy it has not seen.
    const permissions = permissionsOf(policiesOf(state, controller).flatMap(({ Statement }) => Statement));
    expect(permissions).toContain(`Allow | kms:CreateGrant | ${KEY} | StringLike kms:ViaService=ec2.eu-west-1.*`);
    expect(permissionsOf(JSON.parse(state.outputs.policy).Statement)).toEqual(permissions);
    expect(await unknownActions(actionsIn(state))).toEqual([]);
  });

  it("leave the controller's region, queue and gates to us, and drop the digest with another tag", () => {
    expect(valuesOf(state, 'karpenter')).toMatchObject({
      podAnnotations: { scrape: 'true' },
      controller: {
        image: { tag: 'patched', digest: '' },
        env: [
          { name: 'AWS_REGION', value: 'eu-west-1' },
          { name: 'A', value: '1' },
        ],
      },
      settings: {
        clusterName: 'prod',
        interruptionQueue: state.one('aws_sqs_queue').name,
        featureGates: { staticCapacity: true },
      },
    });
  });
});

it('takes variables on an existing cluster with no internet, and holds them to the same rules at plan', async () => {
  const stack = newStack();
  const variable = (name: string, value: unknown) => new TerraformVariable(stack, name, { default: value });
  const cluster = Cluster.fromName(stack, 'Cluster', {
    name: 'prod',
    version: variable('kubernetes', '1.36').stringValue,
  });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster, isolatedVpc: true });
  new KarpenterNodePool(stack, 'Pool', {
    karpenter,
    instanceTypes: variable('types', ['m6i.large']).listValue,
    weight: variable('weight', '10').numberValue,
    diskSizeGiB: variable('disk', 80).numberValue,
    limits: { cpu: variable('cpus', 64).numberValue },
    taints: [{ key: 'a', value: variable('taint', '').stringValue, effect: 'NoSchedule' }],
    requirements: [{ key: 'topology.kubernetes.io/zone', values: variable('zones', ['eu-west-1a']).listValue }],
  });
  const [{ state }, ...refused] = await attemptEach(stack, [
    {},
    { variables: { kubernetes: '1.37' }, mocks: { 'data.aws_eks_cluster': { version: '1.37' } } },
    { variables: { weight: 101 } },
    { variables: { types: ['m7g.large'] } },
    { variables: { zones: [] } },
  ]);
  expect(refused.map(({ errors }) => errors.join())).toEqual([
    expect.stringContaining('does not support Kubernetes "1.37"'),
    expect.stringContaining('weight (101)'),
    expect.stringContaining('must all be types of architecture x86_64'),
    expect.stringContaining('values must be at least one'),
  ]);
  const { weight, limits, template } = specOf(state!, 'NodePool', 'pool');
  expect([weight, limits, template.spec.taints]).toEqual([10, { cpu: '64' }, [{ key: 'a', effect: 'NoSchedule' }]]);
  expect(template.spec.requirements).toContainEqual({
    key: 'topology.kubernetes.io/zone',
    operator: 'In',
    values: ['eu-west-1a'],
  });
  expect(specOf(state!, 'EC2NodeClass', 'pool')).toMatchObject({
    instanceProfile: state!.one('aws_iam_instance_profile').name,
    subnetSelectorTerms: state!.one('data.aws_eks_cluster').vpc_config[0].subnet_ids.map((id: string) => ({ id })),
    blockDeviceMappings: [{ ebs: { volumeSize: '80Gi' } }],
  });
  expect(valuesOf(state!, 'karpenter')).toMatchObject({ replicas: 2, settings: { isolatedVPC: true } });
});
