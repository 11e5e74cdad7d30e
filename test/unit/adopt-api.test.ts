import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Draft } from '../../lib/cli/adopt/draft';
import type { Inventory } from '../../lib/cli/adopt/inventory';
import { inventoryOfApi } from '../../lib/cli/adopt/sources/api';
import { lettingGo } from '../../lib/cli/adopt/sources/letting-go';

const arn = (service: string, name: string) =>
  `arn:aws:${service}:${service === 'iam' ? '' : 'eu-west-1'}:111122223333:${name}`;
const CLUSTER = { name: 'prod', arn: arn('eks', 'cluster/prod'), status: 'ACTIVE', resourcesVpcConfig: {} };

/** Answers from the file named for the operation, or with nothing. */
const STAND_IN = `#!/bin/sh
cd "\${0%/*}"
echo "$*" >>calls
if [ -f "$2.error" ]; then /bin/cat "$2.error" >&2; exit 254; fi
if [ -f "$2" ]; then /bin/cat "$2"; fi
`;

const { PATH } = process.env;
let folder: string;
beforeEach(() => void (process.env.PATH = folder = mkdtempSync(join(tmpdir(), 'cdktf-eks-'))));
afterEach(() => {
  process.env.PATH = PATH;
  rmSync(folder, { recursive: true, maxRetries: 3 });
});

/** A text is an error, as the CLI words it. */
function read(answers: Record<string, object | string>, name = 'prod'): Promise<Inventory> {
  writeFileSync(join(folder, 'aws'), STAND_IN, { mode: 0o755 });
  for (const [operation, answer] of Object.entries({ 'describe-cluster': { cluster: CLUSTER }, ...answers })) {
    const isError = typeof answer === 'string';
    writeFileSync(join(folder, operation + (isError ? '.error' : '')), isError ? answer : JSON.stringify(answer));
  }
  return inventoryOfApi({ name, profile: 'ops team' });
}

const failure = (code: string, text = '') => `aws: [ERROR]: An error occurred (${code}) when calling it: ${text}`;

describe('what cannot be read gets a message with the remedy', () => {
  it('with no CLI', () => expect(inventoryOfApi({ name: 'prod' })).rejects.toThrow(/no `aws` on PATH.*--state/));

  it.each([
    ['no credentials', { 'describe-cluster': failure('NoCredentials', 'Unable to locate credentials') }, /Sign in/],
    ['no region', { 'describe-cluster': failure('NoRegion', 'You must specify a region') }, /Pass --region/],
    [
      'no such cluster',
      { 'describe-cluster': failure('ResourceNotFoundException'), 'list-clusters': { clusters: ['Prod'] } },
      /no cluster named "prod".* It has Prod\./,
    ],
    ['a denied call', { 'list-addons': failure('AccessDeniedException') }, /`aws eks list-addons`.*ReadOnlyAccess/],
    ['an unfinished cluster', { 'describe-cluster': { cluster: { ...CLUSTER, status: 'CREATING' } } }, /is CREATING/],
  ])('with %s', (_, answers, message) => expect(read(answers)).rejects.toThrow(message));

  it.each([
    ['file://prod', /not the name or the ARN/],
    ['arn:aws:eks:eu-west-1:444455556666:cluster/prod', /another account/],
  ])('with the name %s', (name, message) => expect(read({}, name)).rejects.toThrow(message));
});

it("spells an add-on's own association, Fargate and taints as the provider does, with an older CLI", async () => {
  const [addonArn, roleArn] = [arn('eks', 'addon/prod/vpc-cni/0'), arn('iam', 'role/team/cni')];
  const inventory = await read(
    {
      'list-capabilities': 'aws: error: argument operation: Invalid choice, valid choices are:',
      'list-addons': { addons: ['vpc-cni'] },
      'describe-addon': { addon: { addonName: 'vpc-cni', addonArn, tags: { CostCentre: '7', 'aws:own': 'a' } } },
      'list-pod-identity-associations': { associations: [{ associationId: 'a-1' }] },
      'describe-pod-identity-association': { association: { ownerArn: addonArn, roleArn, serviceAccount: 'aws-node' } },
      'list-fargate-profiles': { fargateProfileNames: ['jobs'] },
      'describe-fargate-profile': { fargateProfile: { selectors: [{ namespace: 'a', labels: { runOn: 'b' } }] } },
      'list-nodegroups': { nodegroups: ['gpu'] },
      'describe-nodegroup': { nodegroup: { nodegroupName: 'gpu', taints: [{ key: 'gpu', effect: 'NO_SCHEDULE' }] } },
      'get-role': failure('NoSuchEntity'),
    },
    ` ${CLUSTER.arn}\n`,
  );
  const [{ values: addon }] = inventory.all('aws_eks_addon');
  expect(addon.pod_identity_association).toEqual([{ role_arn: roleArn, service_account: 'aws-node' }]);
  expect(addon.tags).toEqual({ CostCentre: '7' });
  expect(inventory.all('aws_eks_pod_identity_association')).toEqual([]);
  expect(inventory.all('aws_eks_fargate_profile')[0].values.selector).toEqual([
    { namespace: 'a', labels: { runOn: 'b' } },
  ]);
  expect(inventory.all('aws_eks_node_group')[0].values.taint).toEqual([
    { key: 'gpu', value: '', effect: 'NO_SCHEDULE' },
  ]);

  const calls = readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n');
  expect(
    calls.filter((call) => !/^\w+ (describe|list|get)-.* --region=eu-west-1 --profile=ops team$/.test(call)),
  ).toEqual([]);
  expect(calls).toContainEqual(expect.stringContaining('iam get-role --cli-input-json {"RoleName":"cni"}'));
  // EKS refuses this of a cluster that has only the ConfigMap.
  expect(calls.join()).not.toContain('list-access-entries');
});

it("writes no script for a stack that is not eksctl's, but says what to change in its source", async () => {
  const inventory = await read({
    'describe-cluster': { cluster: { ...CLUSTER, tags: { 'aws:cloudformation:stack-name': 'platform' } } },
    'describe-stacks': { Stacks: [{ StackName: 'platform' }, { StackName: 'billing' }] },
    'list-stack-resources': {
      StackResourceSummaries: [
        { ResourceType: 'AWS::EKS::Cluster', LogicalResourceId: 'Eks', PhysicalResourceId: 'prod' },
      ],
    },
  });
  const draft = new Draft();
  draft.imported.add(inventory.cluster);
  expect(lettingGo(inventory, draft)).toEqual({
    steps: [
      { moment: 'before', text: expect.stringMatching(/platform, set DeletionPolicy to Retain on Eks/), commands: [] },
      {
        moment: 'after',
        text: expect.stringMatching(/Take Eks out of the source of the stack platform/),
        commands: [],
      },
    ],
  });
});
