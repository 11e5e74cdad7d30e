// Karpenter on two small nodes, with a default pool, two pools that share a class, and a pool of GPUs.
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack, TerraformVariable } from 'cdktf';
import {
  Cluster,
  Karpenter,
  KarpenterNodeClass,
  KarpenterNodePool,
  ManagedNodeGroup,
  NodeRole,
  OperatingSystem,
} from 'cdktf-eks';

const app = new App();
const stack = new TerraformStack(app, 'karpenter');
const subnetIds = new TerraformVariable(stack, 'subnet_ids', { type: 'list(string)' });
new AwsProvider(stack, 'Aws', { region: 'eu-west-1' });

const cluster = new Cluster(stack, 'Cluster', {
  name: 'karpenter',
  version: '1.36',
  subnetIds: subnetIds.listValue,
  tags: { team: 'platform' },
});
new ManagedNodeGroup(stack, 'System', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 2 });

const karpenter = new Karpenter(stack, 'Karpenter', { cluster });
new KarpenterNodePool(stack, 'General', { karpenter });

const nodeClass = new KarpenterNodeClass(stack, 'Bottlerocket', {
  karpenter,
  os: OperatingSystem.bottlerocket({ settings: { kernel: { lockdown: 'integrity' } } }),
  diskSizeGiB: 100,
  kubelet: { kubeReserved: { memory: '1Gi' } },
});
new KarpenterNodePool(stack, 'Web', {
  karpenter,
  nodeClass,
  architecture: 'arm64',
  weight: 50,
  // Nothing is consolidated during office hours, in UTC.
  disruption: {
    budgets: [{ nodes: '20%' }, { nodes: 0, reasons: ['Underutilized'], schedule: '0 8 * * mon-fri', duration: '10h' }],
  },
});
new KarpenterNodePool(stack, 'Batch', {
  karpenter,
  nodeClass,
  capacityTypes: ['spot'],
  requirements: [
    { key: 'kubernetes.io/arch', values: ['amd64', 'arm64'] },
    { key: 'karpenter.k8s.aws/instance-cpu', operator: 'Lte', values: [32] },
  ],
  taints: [{ key: 'example.com/batch', effect: 'NoSchedule' }],
  limits: { cpu: 500, memory: '2000Gi' },
});

new KarpenterNodePool(stack, 'Gpu', {
  karpenter,
  instanceTypes: ['g6.xlarge', 'g6.2xlarge'],
  role: new NodeRole(stack, 'GpuRole', { cluster, systemsManager: true }),
  os: OperatingSystem.amazonLinux2023({ scripts: ['echo "started at $(date) on ${HOSTNAME}" >> /var/log/boot-notes'] }),
  diskSizeGiB: 200,
  labels: { team: 'ml' },
  taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }],
  limits: { 'nvidia.com/gpu': 8 },
  disruption: { consolidationPolicy: 'WhenEmpty', consolidateAfter: '10m' },
  terminationGracePeriod: '6h',
});

app.synth();
