import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORM_VARIABLES as variables } from '../support/clusters';
import { loadExample } from '../support/examples';
import { deletions, expectLifeCycle, scenario } from '../support/sandbox';

it('the platform example has at most 120 lines, and no policy written by hand', () => {
  const program = readFileSync(join(__dirname, '../../examples/platform/main.ts'), 'utf8');
  expect(program.trim().split('\n').length).toBeLessThanOrEqual(120);
  expect(program).not.toMatch(/statements|policyJson/);
});

scenario('the platform example is made by one apply, with its default tags on the nodes', { variables }, (sandbox) =>
  expectLifeCycle(sandbox, loadExample('platform')[0], async () => {
    const kubernetes = sandbox.kubernetes('staging');
    const issuer = await kubernetes.get('clusterissuer', 'letsencrypt');
    expect(issuer.spec.acme.solvers[0].dns01.route53).toEqual({ region: 'eu-west-1', hostedZoneID: 'Z0123456789' });
    expect((await kubernetes.get('resourcequota', 'team', 'search')).spec.hard['requests.cpu']).toBe('50');
    const [nodeClass] = await kubernetes.get('ec2nodeclass');
    expect(nodeClass.spec.tags).toEqual({ team: 'platform', environment: 'staging' });

    // A default tag that moves to the cluster's own stays where it is on the Auto Scaling group.
    const edits = { Cluster: { tags: { team: 'platform' } } };
    expect(deletions(await sandbox.plan(loadExample('platform', { edits })[0]))).toEqual([]);
  }).then(() => {}),
);
