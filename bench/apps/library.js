const { AwsProvider } = require('@cdktf/provider-aws/lib/provider');
const { App, TerraformStack } = require('cdktf');
const eks = require('cdktf-eks');
const { account, groups, names, outdir, region, stacks, subnetIds, version } = require('./workload');

const app = new App({ outdir });
for (const name of stacks) {
  const stack = new TerraformStack(app, name);
  new AwsProvider(stack, 'Aws', { region });
  const cluster = new eks.Cluster(stack, 'Cluster', { name, version, subnetIds });
  for (const group of groups) {
    new eks.ManagedNodeGroup(stack, group.name, {
      cluster,
      instanceTypes: [group.instanceType],
      minSize: group.minSize,
      maxSize: group.maxSize,
      diskSizeGiB: group.diskSize,
      labels: group.labels,
      taints: group.taints.map((taint) => ({ ...taint, effect: 'NoSchedule' })),
    });
  }
  new eks.ClusterAutoscaler(stack, 'Autoscaler', { cluster });
  const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
  for (const id of names('pools', 1)) {
    new eks.KarpenterNodePool(stack, id, { karpenter, capacityTypes: ['spot'], limits: { cpu: 500 } });
  }

  // Only the growth section asks for these.
  for (const id of names('releases', 0)) {
    const chart = { name: 'web', repository: 'https://charts.example.com', version: '1.0.0' };
    new eks.HelmRelease(stack, id, { cluster, chart, namespace: 'apps', values: { replicas: 2, region } });
  }
  for (const id of names('identities', 0)) {
    const statements = [{ actions: ['s3:GetObject'], resources: [`arn:aws:s3:::${id}/*`] }];
    new eks.WorkloadIdentity(stack, id, { cluster, namespace: 'apps', serviceAccountName: id, statements });
  }
  for (const id of names('manifests', 0)) {
    const objects = [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: id } },
      { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'all' }, spec: { hard: { pods: '50' } } },
    ];
    new eks.KubernetesObjects(stack, id, { cluster, namespace: id, objects });
  }
  for (const id of names('entries', 0)) {
    new eks.AccessEntry(stack, id, { cluster, principalArn: `arn:aws:iam::${account}:role/${id}`, access: 'admin' });
  }
}
app.synth();
