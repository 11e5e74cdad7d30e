import { KeyPair } from '@cdktf/provider-aws/lib/key-pair';
import { ClusterAutoscaler, Karpenter, KarpenterNodePool, Network, OperatingSystem } from 'cdktf-eks';
import { KEY_PAIR, SUBJECTS } from '../support/features/node-access';
import { clusterIn, nodesIn } from '../support/clusters';
import { expectTableToHold } from '../support/edits/trial';
import { accessOf } from '../support/node-access';
import { scenario, summary } from '../support/sandbox';
import { newStack } from '../support/stack';
import { userDataOf } from '../support/user-data';

const PUBLIC_KEY = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`;
const URL = 'http://team:hunter2@proxy.example.com:3128';

function program(sshFrom: string[]) {
  const stack = newStack();
  const network = new Network(stack, 'Network', { natGateways: 'none' });
  const cluster = clusterIn(stack, { subnetIds: network.privateSubnetIds });
  const fenced = {
    sshKeyName: new KeyPair(stack, 'Key', { keyName: KEY_PAIR, publicKey: PUBLIC_KEY }).keyName,
    systemsManager: true,
    proxy: { url: URL },
    registryMirrors: { 'docker.io': 'https://mirror.example.com' },
  };
  nodesIn(stack, cluster, { ...fenced, sshFrom });
  const startupTaints = [{ key: 'example.com/warming', effect: 'NoSchedule' as const }];
  nodesIn(stack, cluster, { startupTaints, minSize: 1, labels: { group: 'warming' } }, 'Warming');
  new ClusterAutoscaler(stack, 'Autoscaler', { cluster });
  const karpenter = new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false });
  new KarpenterNodePool(stack, 'Pool', { karpenter, ...fenced, os: OperatingSystem.bottlerocket() });
  return stack;
}

scenario('fenced nodes on a closed network', {}, async (sandbox) => {
  await sandbox.apply(program(['10.0.0.0/8']));
  expect(await sandbox.plan()).toEqual([]);

  const { state } = sandbox;
  const kubernetes = sandbox.kubernetes('prod');
  const items = async (...args: string[]) => JSON.parse(await kubernetes.kubectl(['get', ...args, '-o', 'json'])).items;
  const template = state.one('aws_launch_template', '.Nodes_');
  const [nodeClass] = await items('ec2nodeclasses');
  for (const userData of [userDataOf(template), nodeClass.spec.userData]) {
    expect(accessOf(userData)).toMatchObject({
      proxies: { kubelet: { url: URL, direct: expect.arrayContaining(['ssmmessages.eu-west-1.amazonaws.com']) } },
      mirrors: { 'docker.io': 'https://mirror.example.com/v2' },
    });
  }
  expect([template.key_name, accessOf(nodeClass.spec.userData).authorizedKeys]).toEqual([KEY_PAIR, [PUBLIC_KEY]]);
  expect(template.vpc_security_group_ids).toContain(state.one('aws_security_group', 'Ssh').id);
  expect(state.one('aws_vpc_endpoint', 'ssmmessages').service_name).toBe('com.amazonaws.eu-west-1.ssmmessages');
  expect(state.all('aws_iam_role_policy_attachment', 'SSM')).toHaveLength(2);

  const [node] = await items('nodes', '-l', 'group=warming');
  expect(node.spec.taints).toContainEqual({ key: 'example.com/warming', effect: 'NoSchedule' });
  expect(state.one('aws_eks_node_group', 'Warming').taint).toEqual([]);
  const [autoscaler] = await items('deployments', '-A', '--field-selector', 'metadata.name=cluster-autoscaler');
  expect(autoscaler.spec.template.spec.containers[0].command).toContain('--startup-taint=example.com/warming');

  expect(summary(await sandbox.plan(program(['172.16.0.0/12'])))).toEqual([
    'create aws_vpc_security_group_ingress_rule',
    'delete aws_vpc_security_group_ingress_rule',
  ]);

  // A plan to destroy prints every attribute, and user data in base64.
  const printed = await sandbox.print(['plan', '-destroy'], program(['10.0.0.0/8']));
  expect(printed).toContain(template.id);
  expect([printed.includes('hunter2'), printed.includes(template.user_data.slice(-200))]).toEqual([false, false]);

  await sandbox.destroy();
  expect(await sandbox.aws.leftovers()).toEqual([]);
});

scenario('real plans do what the edit table says of reaching and fencing nodes', {}, (sandbox) =>
  expectTableToHold(sandbox, {
    subjects: SUBJECTS,
    isOneForEachProp: true,
    below(stack) {
      new KeyPair(stack, 'Key', { keyName: KEY_PAIR, publicKey: PUBLIC_KEY });
      const cluster = clusterIn(stack);
      nodesIn(stack, cluster);
      return { cluster, karpenter: new Karpenter(stack, 'Karpenter', { cluster, interruptionHandling: false }) };
    },
  }),
);
