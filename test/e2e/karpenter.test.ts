import { setTimeout as sleep } from 'node:timers/promises';
import { nodesOf } from '../support/e2e/workloads';
import { eventually } from '../support/eventually';
import { loadExample } from '../support/examples';
import { karpenterObjects } from '../support/karpenter';
import { expectLifeCycle, expectOrder, REAL_CHARTS, type Sandbox, scenario, summary } from '../support/sandbox';
import { SUBNET_IDS } from '../support/stack';

const CLASSES = '/apis/karpenter.k8s.aws/v1/ec2nodeclasses';
const POOLS = '/apis/karpenter.sh/v1/nodepools';
const CHARTS = REAL_CHARTS ? "upstream's charts" : 'stand-in charts';
const variables = { subnet_ids: SUBNET_IDS };

/** The API server drops a field that its CRD lacks in silence, so each object is read back. */
async function expectObjectsStored(sandbox: Sandbox, cluster: string, count: number): Promise<void> {
  const sent = karpenterObjects(sandbox.state);
  expect(sent).toHaveLength(count);
  for (const object of sent) {
    const path = `${object.kind === 'NodePool' ? POOLS : CLASSES}/${object.metadata.name}`;
    expect(await sandbox.kubernetes(cluster).request('GET', path)).toMatchObject(object);
  }
}

async function controllerOf(sandbox: Sandbox, cluster: string) {
  const { spec } = (await sandbox.kubernetes(cluster).get('deployment', 'karpenter')).spec.template;
  const [{ image, env }] = spec.containers;
  return {
    image,
    account: spec.serviceAccountName,
    env: Object.fromEntries(env.map((each: any) => [each.name, each.value])),
  };
}

scenario(
  `pools come in one apply, go one by one, and outlast no controller, on ${CHARTS}`,
  { variables },
  async (sandbox) => {
    const created = await sandbox.apply(loadExample('karpenter')[0]);
    const stages = [
      /aws_eks_node_group/,
      /helm_release.*Crds/,
      /helm_release.Karpenter_Release/,
      /EC2NodeClass|_NodePool/,
    ];
    expectOrder(created, ...stages);
    await expectObjectsStored(sandbox, 'karpenter', 7);
    await sandbox.aws.launchForPool('karpenter', 'general', 'm7i.large');
    await sandbox.aws.launchForPool('karpenter', 'gpu', 'g6.xlarge');
    await sandbox.expectPodsToRun();
    const withPlugin = await nodesOf(sandbox.kubernetes('karpenter'), 'nvidia-device-plugin');
    expect(withPlugin.map(({ metadata }) => metadata.labels['karpenter.sh/nodepool'])).toEqual(['gpu']);
    expect(await controllerOf(sandbox, 'karpenter')).toMatchObject({
      account: sandbox.state.one('aws_eks_pod_identity_association', 'Karpenter').service_account,
      env: {
        AWS_REGION: 'eu-west-1',
        CLUSTER_NAME: 'karpenter',
        INTERRUPTION_QUEUE: sandbox.state.one('aws_sqs_queue').name,
      },
    });

    // That this is the whole plan also shows that a new image, and unchanged code, plan nothing.
    sandbox.aws.catalog.publishImages();
    const [smaller] = loadExample('karpenter');
    smaller.node.tryRemoveChild('Batch');
    const changes = await sandbox.plan(smaller);
    expect(summary(changes).filter((change) => change !== 'update terraform_data')).toEqual(['delete helm_release']);
    expect(changes[0].before.name).toBe('nodepool-batch');

    // The controller holds this finalizer until the last instance of the class is gone.
    const api = sandbox.kubernetes('karpenter');
    const setFinalizers = (finalizers: string[]) =>
      api.request('PATCH', `${CLASSES}/gpu`, { metadata: { finalizers } });
    await setFinalizers(['karpenter.k8s.aws/termination']);
    let isOver = false;
    const destroying = sandbox.destroy().finally(() => (isOver = true));
    const isDeleting = async () => (await api.request('GET', `${CLASSES}/gpu`)).metadata.deletionTimestamp;
    while (!isOver && !(await isDeleting())) await sleep(500);
    await eventually(async () => expect((await api.request('GET', POOLS)).items).toEqual([]));
    await sleep(5000);
    expect(isOver).toBe(false);
    expect((await controllerOf(sandbox, 'karpenter')).account).toBe('karpenter');
    await setFinalizers([]);

    const destroyed = await destroying;
    expectOrder(destroyed, ...stages.reverse());
    const needed = /aws_(sqs|cloudwatch_event|iam_(role|policy)|eks_(access_entry|pod_identity_association|addon))/;
    expectOrder(destroyed, /Gpu_OwnNodeClass_EC2NodeClass/, needed);
    expect(await sandbox.aws.leftovers()).toEqual([]);
  },
);

scenario(
  `Karpenter runs on Fargate in China from a mirror, on ${CHARTS}`,
  { region: 'cn-northwest-1', variables },
  async (sandbox) => {
    await expectLifeCycle(sandbox, loadExample('china')[0], async () => {
      expect(JSON.stringify(sandbox.state.resources)).not.toContain('arn:aws:');
      await expectObjectsStored(sandbox, 'china', 2);
      expect(await controllerOf(sandbox, 'china')).toMatchObject({
        image: '123456789012.dkr.ecr.cn-northwest-1.amazonaws.com.cn/karpenter/controller:1.14.1',
        env: { AWS_REGION: 'cn-northwest-1' },
      });
      const { metadata } = await sandbox.kubernetes('china').get('serviceaccount', 'karpenter');
      expect(metadata.annotations['eks.amazonaws.com/role-arn']).toBe(
        sandbox.state.one('aws_iam_role', 'Controller').arn,
      );
    });
  },
);
