// Promises that hold for every construct, judged on what Terraform and Helm render.
import { DataAwsPartition } from '@cdktf/provider-aws/lib/data-aws-partition';
import { TerraformVariable } from 'cdktf';
import { Cluster } from 'cdktf-eks';
import { load, loadAll } from 'js-yaml';
import { parse as parseToml } from 'smol-toml';
import { chartPath } from '../support/e2e/charts';
import { declareEverything } from '../support/everything';
import { output } from '../support/run';
import { SUBNET_IDS, newStack } from '../support/stack';
import { ACCOUNT, ALL_REGIONS, type State, placeOf, render, renderEach } from '../support/terraform';
import { program } from '../support/tools';

const PLAIN = 'placeholder';
const TEXT = '${A} $${B} %{ if c } "d" \'e\' \\n \\ {{ .F }} g: h #i $';
const VALUE = '"${j}" \\ %{k}';

/** Every construct, in whichever region the provider is given at plan. */
function everything(text: (token: string) => string) {
  const stack = newStack({ region: undefined });
  const token = new TerraformVariable(stack, 'text', { type: 'string', default: 'unused' }).stringValue;
  const { partition } = new DataAwsPartition(stack, 'Partition');
  declareEverything(stack, new Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS }), {
    text: text(token),
    edit: (id, props) => ({
      ...props,
      // These tags reach IAM or SQS, which refuse such text.
      ...(props.tags && !['Network', 'System', 'Batch'].includes(id) ? { tags: undefined } : {}),
      ...(props.principalArn ? { principalArn: `arn:${partition}:iam::${ACCOUNT}:role/viewers` } : {}),
      ...(props.flowLogBucketArn ? { flowLogBucketArn: `arn:${partition}:s3:::flow-logs` } : {}),
    }),
  });
  return stack;
}

/** Every string in a value, with documents opened up. */
function stringsIn(value: any, key = ''): string[] {
  if (typeof value !== 'string') {
    return Object.entries(value ?? {}).flatMap(([name, item]) => stringsIn(item, Array.isArray(value) ? key : name));
  }
  if (key === 'user_data') {
    const text = Buffer.from(value, 'base64').toString();
    return stringsIn(text.startsWith('[settings') ? parseToml(text) : text);
  }
  if (value.startsWith('MIME-Version')) {
    return [value.replace(/[A-Za-z0-9+/]{20,}={0,2}/g, (encoded) => Buffer.from(encoded, 'base64').toString())];
  }
  if (key === 'values' && value.includes('\n')) return stringsIn(load(value));
  return /^\{"/.test(value) ? stringsIn(JSON.parse(value)) : [value];
}

let states: State[];

beforeAll(async () => {
  states = await renderEach(
    everything(() => PLAIN),
    ALL_REGIONS.map((region) => ({ region })),
  );
});

it('user text stays text wherever a construct takes it, and a token beside it resolves', async () => {
  const placesOf = (state: State, text: string) =>
    state.resources.flatMap((resource) =>
      stringsIn(resource).flatMap((each) => (each.includes(text) ? [resource.address] : [])),
    );
  const awkward = await render(
    everything((token) => TEXT + token),
    { region: ALL_REGIONS[0], variables: { text: VALUE } },
  );
  expect(placesOf(states[0], PLAIN).length).toBeGreaterThan(20);
  expect(placesOf(awkward, TEXT + VALUE)).toEqual(placesOf(states[0], PLAIN));
});

it.each(ALL_REGIONS.map((region, index) => [region, index] as const))(
  'every ARN, principal and identity is right in %s',
  (region, index) => {
    const state = states[index];
    const { partition } = placeOf(region);
    const strings = stringsIn(state.resources);
    expect([...new Set(strings.flatMap((each) => /^arn:([^:]*):/.exec(each)?.[1] ?? []))]).toEqual([partition]);

    const trusted = state
      .all('aws_iam_role')
      .flatMap((role) =>
        JSON.parse(role.assume_role_policy).Statement.flatMap((each: any) => each.Principal.Service ?? []),
      );
    const ec2 = partition === 'aws-cn' ? 'ec2.amazonaws.com.cn' : 'ec2.amazonaws.com';
    expect([
      ...new Set(trusted.filter((service) => service.startsWith('ec2.') || !service.endsWith('.amazonaws.com'))),
    ]).toEqual([ec2]);

    const hasPodIdentity = !partition.includes('iso');
    expect(trusted.includes('pods.eks.amazonaws.com')).toBe(hasPodIdentity);
    expect(state.all('aws_eks_addon', 'PodIdentityAgent')).toHaveLength(hasPodIdentity ? 1 : 0);
    expect(state.all('aws_iam_openid_connect_provider')).toHaveLength(hasPodIdentity ? 0 : 1);
  },
);

it.each(['aws', 'aws-iso'])(
  'every controller runs as the service account that its role is bound to, in %s',
  async (partition) => {
    const state = states[ALL_REGIONS.findIndex((region) => placeOf(region).partition === partition)];
    const subjectsOf = (roleArn: string) =>
      state
        .all('aws_iam_role')
        .filter(({ arn }) => arn === roleArn)
        .flatMap((role) => stringsIn(role));
    const controllers = state
      .all('helm_release')
      .filter(({ repository, chart }) => repository && !/reports|external-dns|-crd/.test(chart));
    expect(controllers.length).toBeGreaterThanOrEqual(4);
    for (const { name, namespace, chart, values } of controllers) {
      const args = ['template', name, chartPath(chart), '--namespace', namespace, '--values', '-'];
      const objects: any[] = loadAll(await output(program('helm'), args, { input: values[0] }));
      const account = objects.find((each) => each?.kind === 'Deployment').spec.template.spec.serviceAccountName;
      const { annotations } = objects.find(
        (each) => each?.kind === 'ServiceAccount' && each.metadata.name === account,
      ).metadata;
      const bound = [
        ...state
          .all('aws_eks_pod_identity_association')
          .map((each) => `system:serviceaccount:${each.namespace}:${each.service_account}`),
        ...subjectsOf(annotations?.['eks.amazonaws.com/role-arn']),
      ];
      expect(bound).toContain(`system:serviceaccount:${namespace}:${account}`);
    }
  },
);
