import { TerraformVariable } from 'cdktf';
import { HelmRelease, Karpenter, LoadBalancerController } from 'cdktf-eks';
import { join } from 'node:path';
import { CHART as BALANCER_CHART } from '../../lib/controllers/load-balancer/upstream';
import { clusterIn, nodesIn, textVariable } from '../support/clusters';
import { SERVED } from '../support/e2e/charts';
import { Registry } from '../support/e2e/registry';
import { configMap } from '../support/releases';
import { real, scenario, summary } from '../support/sandbox';
import { newStack } from '../support/stack';

const REGION = 'cn-north-1';
const ECR = `123456789012.dkr.ecr.${REGION}.amazonaws.com.cn`;
const OTHER_ECR = '210987654321.dkr.ecr.cn-northwest-1.amazonaws.com.cn';
const KARPENTER = '1.14.1';
const USER = 'hunter2-${user}';

function program(registry: Registry, version: string, ecr: 'none' | 'one' | 'both') {
  const stack = newStack({ region: REGION, endpoints: [{ ecr: registry.origin }] });
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster);
  // Not a sensitive one: the prop alone must hide it.
  const login = { username: USER, password: new TerraformVariable(stack, 'password', { type: 'string' }).stringValue };
  const release = (id: string, host: string, more = {}) =>
    new HelmRelease(stack, id, {
      cluster,
      chart: { name: 'objects', repository: `${host}/${SERVED}`, version, ...more },
      values: { objects: [configMap(id.toLowerCase())] },
    });
  release('Index', 'https://index.test', login);
  release('Registry', 'oci://registry.test', login);
  release('Either', textVariable(stack, 'either', 'oci://registry.test'), login);
  if (ecr === 'both') release('Elsewhere', textVariable(stack, 'elsewhere', `oci://${OTHER_ECR}`));
  if (ecr !== 'none') {
    const chart = { repository: `oci://${ECR}/${SERVED}` };
    new LoadBalancerController(stack, 'Balancer', { cluster, chart });
    new Karpenter(stack, 'Karpenter', {
      cluster,
      version: KARPENTER,
      chart: { repository: `https://index.test/${SERVED}`, ...login },
      interruptionHandling: false,
    });
  }
  return stack;
}

scenario('private charts are pulled in China, and no plan shows a login', { region: REGION }, async (sandbox) => {
  const registry = new Registry();
  const setPassword = (password: string) => {
    sandbox.variables.password = password;
    ['index.test', 'registry.test'].forEach((host) => registry.logins.set(host, `${USER}:${password}`));
  };
  const versions = () =>
    Object.fromEntries(sandbox.state.all('helm_release').map(({ name, metadata }) => [name, metadata.version]));
  try {
    await registry.start(['index.test', 'registry.test', ECR, OTHER_ECR]);
    Object.assign(sandbox.env, registry.env);
    for (const version of ['1.0.0', '2.0.0']) {
      await registry.publish('objects', version, join(__dirname, '../../charts/objects'));
    }
    await registry.publish(BALANCER_CHART.name!, BALANCER_CHART.version!);
    await registry.publish('karpenter', KARPENTER);
    await registry.publish('karpenter-crd', KARPENTER);

    setPassword('hunter2-first');
    expect(await sandbox.print(['apply', '-auto-approve'], program(registry, '1.0.0', 'none'))).not.toContain(
      'hunter2',
    );
    expect(versions()).toMatchObject({ index: '1.0.0', registry: '1.0.0', either: '1.0.0' });
    expect(registry.tokens.size).toBe(0);

    // The old password is revoked in the same edit that upgrades the charts.
    setPassword('hunter2-second');
    expect(await sandbox.print(['apply', '-auto-approve'], program(registry, '2.0.0', 'both'))).not.toContain(
      'hunter2',
    );
    expect(versions()).toMatchObject({
      index: '2.0.0',
      registry: '2.0.0',
      elsewhere: '2.0.0',
      [BALANCER_CHART.name!]: BALANCER_CHART.version,
      karpenter: KARPENTER,
      'karpenter-crd': KARPENTER,
    });

    registry.tokens.clear();
    expect(await sandbox.print(['plan', '-detailed-exitcode'])).toContain('No changes.');
    expect(new Set(registry.tokens.values())).toEqual(new Set([REGION, 'cn-northwest-1']));

    // The last release of a login leaves, and others change provider.
    expect(summary(real(await sandbox.plan(program(registry, '2.0.0', 'one'))))).toEqual(['delete helm_release']);
    await sandbox.applyPlan();

    registry.tokens.clear();
    expect(await sandbox.print(['destroy', '-auto-approve'])).not.toContain('hunter2');
  } finally {
    registry.stop();
  }
});
