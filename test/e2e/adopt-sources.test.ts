import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { adopt } from '../../lib/cli/adopt/adopt';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfProgram } from '../support/adopt';
import { createAsEksctl } from '../support/aws/eksctl';
import type { Deployment } from '../support/e2e/deployment';
import { exampleOfModule, letGo, REAL_MODULES, withRemoteChart } from '../support/e2e/upstream-module';
import { output, run } from '../support/run';
import { deletions, real, scenario, summary } from '../support/sandbox';
import { program } from '../support/tools';

const AWS_CLI = program('awscli', 'aws');

/** What an import may set without changing anything that runs: tags, and what only the provider keeps. */
const HARMLESS =
  /^(tags?|tags_all|timeouts|resolve_conflicts_on_\w+|preserve|force_\w+|skip_destroy|ignore_failed_\w+|wait_for_\w+)$/;

/** Settings of a group that concern no running node. A state spells the defaults of some in two ways. */
const OF_LATER_NODES =
  /^(node_repair_config|capacity_reservation_specification|default_instance_warmup|health_check_grace_period|instance_refresh)$/;

const shown = async (deployment: Deployment, ...args: string[]) =>
  (await deployment.print(['show', '-json', ...args])).split('\n')[0];

/** Applies a written program, holds it to the promise of `adopt`, and returns the counts of its first plan. */
async function takeOver(deployment: Deployment, text: string): Promise<Record<string, number>> {
  const changes = await deployment.plan(stackOfProgram(text));
  const planned: any[] = JSON.parse(await shown(deployment, 'plan')).resource_changes;
  const doing = (action: string) => real(changes).filter(({ actions }) => actions.includes(action));
  const settings = doing('update')
    .filter(({ type }) => /^aws_(eks|cloudwatch_log|launch|autoscaling)/.test(type))
    .flatMap(({ type, before, after }) =>
      Object.keys(before)
        .filter((name) => !HARMLESS.test(name) && !OF_LATER_NODES.test(name))
        .map((name) => `${type}.${name}: ${JSON.stringify(before[name])} to ${JSON.stringify(after[name])}`),
    );
  expect(deletions(changes)).toEqual([]);
  await deployment.applyPlan();
  const second = await deployment.plan(stackOfProgram(text, { imports: false }));
  expect({ settings, second }).toEqual({ settings: [], second: [] });
  return {
    imported: planned.filter(({ change }) => change.importing).length,
    added: doing('create').length,
    changed: doing('update').length,
    destroyed: doing('delete').length,
  };
}

scenario('adopts a cluster of eksctl with the real AWS CLI, and its stacks let go', {}, async (sandbox) => {
  const { aws } = sandbox;
  await createAsEksctl(aws, 'prod');
  const folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-'));
  const env = {
    ...sandbox.awsEnvironment,
    PATH: [dirname(AWS_CLI), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: folder,
    NO_PROXY: '127.0.0.1',
  };
  const script = (step: string) => run('sh', [join(folder, 'main.let-go.sh'), step], { env });
  try {
    const flags = ['--cluster', 'prod', '--region', aws.home, '--out', join(folder, 'main.ts')];
    const command = ['--import=tsx', 'lib/cli/main.ts', 'adopt', ...flags];
    const report = await output(process.execPath, command, { env, cwd: join(__dirname, '../..') });
    expect(report).toMatch(/AWS::EC2::VPC vpc-\w+ \(VPC\)/);
    expect(report).toContain('eksctl-prod-addon-iamserviceaccount-Role1');
    expect(existsSync(join(folder, 'main.removed.tf'))).toBe(false);

    expect(await script('delete')).toMatchObject({ code: 1, stderr: expect.stringContaining('Deleted nothing') });
    expect(aws.stacks.filter(({ isProtected }) => !isProtected)).toEqual([]);
    expect(await script('retain')).toMatchObject({ code: 0 });

    await takeOver(sandbox, readFileSync(join(folder, 'main.ts'), 'utf8'));
    expect(sandbox.state.one('aws_eks_cluster').vpc_config[0].public_access_cidrs).toEqual(['203.0.113.0/24']);
    expect(sandbox.state.all('aws_eks_node_group').map((group) => group.node_group_name)).toContain('web');

    expect(await script('delete')).toMatchObject({ code: 0 });
    expect(Object.fromEntries(aws.stacks.map(({ name, deleted }) => [name, deleted]))).toMatchObject({
      'eksctl-prod-cluster': [],
      'eksctl-prod-nodegroup-web': [],
      'eksctl-prod-nodegroup-batch': [],
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

/** Of terraform-aws-eks, with the cluster to take where an example has two. */
const EXAMPLES = [
  [21, 'karpenter'],
  [21, 'eks-auto-mode', 'ex-eks-auto-mode'],
  [21, 'eks-managed-node-group', 'ex-eks-mng-al2023'],
  [21, 'self-managed-node-group', 'ex-self-mng-bottlerocket'],
  [20, 'karpenter'],
  [20, 'eks-managed-node-group', 'ex-eks-mng-bottlerocket'],
] as const;

if (!REAL_MODULES) {
  process.stderr.write('The examples of terraform-aws-eks are NOT adopted. Run `npm run fetch-charts` to see how.\n');
}

for (const [major, example, name] of REAL_MODULES ? EXAMPLES : []) {
  const title = `terraform-aws-eks ${major}, ${example}`;
  scenario(`adopts ${title}, which then lets go`, { providers: `providers-of-module-${major}` }, async (old) => {
    const folder = exampleOfModule(major, example);
    try {
      await old.print(['get'], folder);
      await old.apply();
      const inventory = inventoryOfState(withRemoteChart(await shown(old)), name);
      const { program: text, removed } = await adopt(inventory);
      const counts = await takeOver(old.newDeployment(), text);

      const { values } = inventory.cluster;
      letGo(folder, removed!, {
        cluster_name: values.name,
        cluster_endpoint: values.endpoint,
        cluster_certificate_authority_data: values.certificate_authority[0].data,
        queue_name: `Karpenter-${values.name}`,
      });
      await old.print(['get'], folder);
      const changes = await old.plan();
      expect(summary(changes).filter((each) => !each.startsWith('forget'))).toEqual([]);
      expect(summary(changes).filter((each) => /^forget aws_(eks_cluster|vpc)$/.test(each))).toEqual([
        'forget aws_eks_cluster',
      ]);
      const found = inventory.resources.length;
      process.stderr.write(`${title}: ${JSON.stringify({ found, ...counts, left: found - counts.imported })}\n`);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}
