// A cluster as a platform team runs it: Karpenter, ingress with DNS and certificates, secrets, two teams, and nights off.
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack, TerraformVariable } from 'cdktf';
import * as eks from 'cdktf-eks';

const app = new App();
const stack = new TerraformStack(app, 'platform');
const region = 'eu-west-1';
new AwsProvider(stack, 'Aws', { region, defaultTags: [{ tags: { team: 'platform', environment: 'staging' } }] });
const variable = (name: string) => new TerraformVariable(stack, name, { type: 'string' }).stringValue;
const hostedZoneID = variable('hosted_zone_id');
const zones = { hostedZoneIds: [hostedZoneID] };
const domain = variable('domain');

const network = new eks.Network(stack, 'Network', { zoneCount: 3 });
const cluster = new eks.Cluster(stack, 'Cluster', {
  name: 'staging',
  version: '1.36',
  subnetIds: network.privateSubnetIds,
  admins: [variable('admin_role_arn')],
});
new eks.ManagedNodeGroup(stack, 'System', { cluster, instanceTypes: ['m7g.large'], minSize: 2, maxSize: 2 });
const karpenter = new eks.Karpenter(stack, 'Karpenter', { cluster });
const general = new eks.KarpenterNodePool(stack, 'General', { karpenter, limits: { cpu: 200 } });

new eks.LoadBalancerController(stack, 'LoadBalancers', { cluster });
new eks.HelmController(stack, 'ExternalDns', {
  cluster,
  namespace: 'external-dns',
  chart: { name: 'external-dns', repository: 'https://kubernetes-sigs.github.io/external-dns', version: '1.21.1' },
  permissions: [eks.Permissions.externalDns(zones)],
  values: { txtOwnerId: cluster.name, domainFilters: [domain], policy: 'sync' },
});
new eks.HelmController(stack, 'CertManager', {
  cluster,
  namespace: 'cert-manager',
  chart: { name: 'cert-manager', repository: 'https://charts.jetstack.io', version: 'v1.21.1' },
  permissions: [eks.Permissions.certManager(zones)],
  values: { crds: { enabled: true } },
});
new eks.HelmController(stack, 'ExternalSecrets', {
  cluster,
  namespace: 'external-secrets',
  chart: { name: 'external-secrets', repository: 'https://charts.external-secrets.io', version: '2.9.0' },
  permissions: [eks.Permissions.externalSecrets({ secrets: ['staging/*'] })],
});
new eks.KubernetesObjects(stack, 'Shared', {
  cluster,
  yaml: `
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata: { name: letsencrypt }
    spec:
      acme:
        server: https://acme-v02.api.letsencrypt.org/directory
        privateKeySecretRef: { name: letsencrypt-account }
        solvers: [{ dns01: { route53: { region: ${region}, hostedZoneID: "${hostedZoneID}" } } }]
    ---
    apiVersion: external-secrets.io/v1
    kind: ClusterSecretStore
    metadata: { name: secrets-manager }
    spec:
      provider: { aws: { service: SecretsManager, region: ${region} } }
  `,
});

for (const team of ['payments', 'search']) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const hard = { 'requests.cpu': '50', 'requests.memory': '200Gi' };
  new eks.KubernetesObjects(stack, `${team}-namespace`, {
    cluster,
    namespace: team,
    objects: [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: team, labels } },
      { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'team' }, spec: { hard } },
    ],
  });
  const principalArn = variable(`${team}_role_arn`);
  new eks.AccessEntry(stack, `${team}-access`, { cluster, principalArn, access: 'edit', namespaces: [team] });
}

new eks.Turndown(stack, 'OfficeHours', {
  targets: [general],
  timeZone: 'Europe/Berlin',
  uptime: [{ days: ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'], from: '07:00', to: '20:00' }],
});

app.synth();
