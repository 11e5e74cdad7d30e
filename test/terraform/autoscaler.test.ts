// What Helm makes of the values that Terraform renders.
import { TerraformVariable } from 'cdktf';
import { Cluster, ClusterAutoscaler, ManagedNodeGroup } from 'cdktf-eks';
import { loadAll } from 'js-yaml';
import { AWKWARD } from '../support/awkward';
import { chartPath } from '../support/e2e/charts';
import { output } from '../support/run';
import { SUBNET_IDS, newStack } from '../support/stack';
import { type Attempt, MAIN_REGIONS, attemptEach, placeOf } from '../support/terraform';
import { program } from '../support/tools';

// Whatever it is given, Helm's toYaml fails on some control characters, and Helm deletes `<no value>` from what it prints.
const TEXT = AWKWARD.filter((text) => !text.includes('\u007f'))
  .join(' ')
  .replace('<no value>', '<>');
const VARIABLES = { kubernetes: '1.34', flag: false, port: 8085, text: TEXT };
const EXPECTED = {
  boolean: 'false',
  number: '86400',
  million: '1000000',
  text: TEXT,
  yes: 'yes',
  flag: 'false',
  port: '8085',
  token: TEXT,
};

let attempts: Attempt[];

beforeAll(async () => {
  const stack = newStack();
  const variable = (name: string, type: string) => new TerraformVariable(stack, name, { type });
  const version = variable('kubernetes', 'string').stringValue;
  const [flag, port, token] = [
    variable('flag', 'bool').booleanValue,
    variable('port', 'number').numberValue,
    variable('text', 'string').stringValue,
  ];
  const map = { boolean: false, number: 86400, million: 1_000_000, text: TEXT, yes: 'yes', flag, port, token };
  const cluster = new Cluster(stack, 'Cluster', {
    name: 'prod',
    version,
    supportPolicy: 'extended',
    subnetIds: SUBNET_IDS,
  });
  new ManagedNodeGroup(stack, 'System', { cluster, instanceTypes: ['m6i.large'], minSize: 1, maxSize: 2 });
  new ClusterAutoscaler(stack, 'Autoscaler', {
    cluster,
    identity: 'irsa',
    namespace: 'scaling',
    serviceAccountName: 'scaler',
    imageRepository: 'mirror.example.com/autoscaler',
    serviceAccountAnnotations: map,
    deploymentAnnotations: map,
    extraArgs: {
      '--max-nodes-total': 1_000_000,
      'scale-down-enabled': flag,
      'user-agent': TEXT,
      'balancing-ignore-label_1': 'a',
      'balancing-ignore-label_2': 'b: c',
    },
    values: {
      podAnnotations: map,
      rbac: { annotations: map },
      service: { annotations: map },
      podLabels: { flag, port },
      extraEnv: { TEXT, TOKEN: token, MILLION: 1_000_000 },
    },
  });
  const cases = MAIN_REGIONS.map((region) => ({ region, variables: VARIABLES }));
  attempts = await attemptEach(stack, [...cases, { variables: { ...VARIABLES, kubernetes: '1.45' } }]);
});

describe.each(MAIN_REGIONS.map((region, index) => [region, index] as const))(
  'the autoscaler in %s',
  (region, index) => {
    let objects: any[];
    const kind = (name: string) => objects.find((each) => each?.kind === name);
    const container = () => kind('Deployment').spec.template.spec.containers[0];

    beforeAll(async () => {
      expect(attempts[index].errors).toEqual([]);
      const { name, namespace, values } = attempts[index].state!.one('helm_release');
      const args = ['template', name, chartPath('cluster-autoscaler'), '--namespace', namespace, '--values', '-'];
      objects = loadAll(await output(program('helm'), args, { input: values[0] }));
    });

    it('has every annotation and label as the same string', () => {
      const { metadata, spec } = kind('Deployment');
      for (const each of [
        metadata,
        spec.template.metadata,
        ...['ServiceAccount', 'ClusterRole', 'Service'].map((name) => kind(name).metadata),
      ]) {
        expect(each.annotations).toMatchObject(EXPECTED);
      }
      expect(spec.template.metadata.labels).toMatchObject({ flag: 'false', port: '8085' });
    });

    it('has its arguments and variables as written', () => {
      const flags = [
        'max-nodes-total=1000000',
        'scale-down-enabled=false',
        `user-agent=${TEXT}`,
        'balancing-ignore-label=a',
        'balancing-ignore-label=b: c',
      ];
      expect(container().command).toEqual(expect.arrayContaining(flags.map((flag) => `--${flag}`)));
      const variables = Object.fromEntries(container().env.map(({ name, value }: any) => [name, value]));
      expect(variables).toMatchObject({ AWS_REGION: region, TEXT, TOKEN: TEXT, MILLION: '1000000' });
    });

    it("runs the image of the cluster's version as the account that its role trusts", () => {
      const role = attempts[index].state!.one('aws_iam_role', 'Autoscaler');
      const [{ Principal, Condition }] = JSON.parse(role.assume_role_policy).Statement;
      expect(container().image).toBe('mirror.example.com/autoscaler:v1.34.5');
      expect(kind('Deployment').spec.template.spec.serviceAccountName).toBe('scaler');
      expect(kind('ServiceAccount').metadata).toMatchObject({
        name: 'scaler',
        annotations: { 'eks.amazonaws.com/role-arn': role.arn },
      });
      expect(Object.values(Condition.StringEquals)).toEqual([
        'sts.amazonaws.com',
        'system:serviceaccount:scaling:scaler',
      ]);
      expect(Principal.Federated).toMatch(`arn:${placeOf(region).partition}:iam::`);
    });
  },
);

it('a version variable past the table fails the plan with the remedy', () => {
  expect(attempts.at(-1)!.errors.join()).toMatch(/\[prod\/Autoscaler\] imageTag is needed for version "1.45"/);
});
