// Updates that the chart of plain objects must see through. Each test starts where the one before it ended.
import { TerraformVariable } from 'cdktf';
import { KubernetesObjects } from 'cdktf-eks';
import { clusterIn } from '../support/clusters';
import { configMap } from '../support/releases';
import { useSandbox } from '../support/sandbox';
import { newStack } from '../support/stack';

const sandbox = useSandbox();

const SECRET = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { password: 'hunter2' } };
const SERVICE_WITH_NO_PORT = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'broken' }, spec: {} };

function program({ tags = {}, type = 'gp3', timeout = 600, more = [] as object[] }) {
  const stack = newStack();
  const cluster = clusterIn(stack, { autoMode: true, tags });
  (cluster.node.findChild('StorageClass') as any).addOverride('timeout', timeout);
  const port = new TerraformVariable(stack, 'port', { type: 'number', default: 5432 }).numberValue;
  const fast = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'fast' },
    provisioner: 'ebs.csi.eks.amazonaws.com',
    parameters: { type },
  };
  const objects = [fast, configMap('database', { port }), ...more] as any[];
  new KubernetesObjects(stack, 'Objects', { cluster, objects });
  return stack;
}

const get = (kind: string, name?: string) => sandbox.kubernetes('prod').get(kind, name, 'default');
const classIds = async () => (await get('storageclass')).map(({ metadata }: any) => metadata.uid);

it('leaves a StorageClass alone while its parameters stay, and prints no Secret as the last one goes', async () => {
  await sandbox.apply(program({ more: [SECRET] }));
  expect((await get('configmap', 'database')).data).toEqual({ port: '5432' });
  const before = await classIds();
  const printed = await sandbox.print(['apply', '-auto-approve'], program({ timeout: 500 }));
  expect(printed).not.toContain('hunter2');
  expect(printed).toMatch(/StorageClass\w+: Modifications complete/);
  expect(await classIds()).toEqual(before);
});

it('puts a StorageClass back after a failed update', async () => {
  const failure = await sandbox.apply(program({ type: 'io2', more: [SERVICE_WITH_NO_PORT] })).catch(String);
  expect(failure).toContain('has been rolled back');
  expect((await get('storageclass', 'fast')).parameters).toEqual({ type: 'gp3' });
});

it('makes a StorageClass again for other parameters', async () => {
  await sandbox.apply(program({ type: 'io2', tags: { team: 'data' } }));
  expect((await get('storageclass', 'fast')).parameters).toEqual({ type: 'io2' });
  expect(await get('storageclass', 'auto-gp3')).toMatchObject({
    metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    parameters: { tagSpecification_1: 'team=data' },
  });
  expect(await sandbox.plan()).toEqual([]);
});

it('removes the classes with their releases', async () => {
  const stack = newStack();
  clusterIn(stack, { autoMode: { defaultStorageClass: false } });
  await sandbox.apply(stack);
  expect(await classIds()).toEqual([]);
});
