// The command, on made-up states and plans of the shapes that Terraform prints.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, SCRATCH, compare } from '../measure';
import { table } from '../report';

const ARN = 'arn:aws:iam::123456789012';
const SUBNET_IDS = ['subnet-0aaaaaaaaaaaaaaa1', 'subnet-0bbbbbbbbbbbbbbb2'];

const CLUSTER = {
  name: 'prod',
  arn: 'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
  version: '1.36',
  role_arn: `${ARN}:role/control-plane`,
  access_config: [{ authentication_mode: 'API' }],
  vpc_config: [{ subnet_ids: SUBNET_IDS, endpoint_private_access: true }],
};

const GROUP = {
  cluster_name: 'prod',
  node_role_arn: `${ARN}:role/nodes`,
  ami_type: 'AL2023_x86_64_STANDARD',
  release_version: '1.36.0-20260101',
  instance_types: ['m6i.large'],
  scaling_config: [{ min_size: 1, max_size: 3, desired_size: 2 }],
  subnet_ids: SUBNET_IDS,
};

interface Resource {
  readonly address: string;
  readonly values: object;
}

function resourcesOf(groups: number, others: number): Resource[] {
  const many = (count: number, type: string, values: (name: string) => object): Resource[] =>
    Array.from({ length: count }, (_, index) => {
      const name = `n${index}`;
      return { address: `${type}.${name}`, mode: 'managed', type, name, values: values(name), sensitive_values: {} };
    });
  return [
    ...many(1, 'aws_eks_cluster', () => CLUSTER),
    ...many(groups, 'aws_eks_node_group', (name) => ({ ...GROUP, node_group_name: name })),
    ...many(others, 'aws_route53_record', (name) => ({ name, records: ['x'.repeat(800)] })),
  ];
}

const stateOf = (resources: Resource[]): object => ({ format_version: '1.0', values: { root_module: { resources } } });

const planOf = (resources: Resource[]): object => ({
  format_version: '1.2',
  resource_changes: resources.map(({ values, ...place }) => ({
    ...place,
    change: { actions: ['delete'], before: values, after: null },
  })),
});

export function command(): string {
  const sizes = [
    [3, 100],
    [30, 100],
    [3, 100_000],
  ];
  const cli = join(ROOT, 'out/cli.js');
  const [state, plan, out] = ['state.json', 'plan.json', 'main.ts'].map((name) => join(SCRATCH, name));
  const rows = sizes.map(([groups, others]) => {
    const resources = resourcesOf(groups, others);
    writeFileSync(state, JSON.stringify(stateOf(resources)));
    writeFileSync(plan, JSON.stringify(planOf(resources)));
    const costs = compare(
      [{ args: [cli, 'adopt', '--state', state, '--out', out, '--force'] }, { args: [cli, 'review', plan] }],
      { rounds: 3, seconds: 5 },
    );
    const megabytes = (statSync(state).size / 1e6).toFixed(1);
    return [groups, others, megabytes, ...costs.map(({ seconds }) => seconds.toFixed(2))];
  });
  return table(['Groups', 'Other resources', 'MB of state', '`adopt`, CPU seconds', '`review`, CPU seconds'], rows);
}
