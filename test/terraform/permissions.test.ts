// Each program's calls are those of its source, which the files of lib/iam/permissions name.
import { TerraformOutput, TerraformVariable } from 'cdktf';
import { Cluster, Permissions, WorkloadIdentity } from 'cdktf-eks';
import { ATTRIBUTES, clusterIn, textVariable } from '../support/clusters';
import { actionsIn, isAllowed, policiesOf, unknownActions } from '../support/iam';
import { newStack } from '../support/stack';
import { ACCOUNT, ALL_REGIONS, type State, placeOf, refusals, render, renderEach } from '../support/terraform';

/** An action, its resource's ARN from the service on, and its condition keys. `~` is the region and the account. */
type Call = [action: string, resource?: string, context?: Record<string, string | string[]>];

interface Program {
  permissions(kmsKeyArns: string[]): Permissions;
  readonly makes: Call[];
  readonly mayNot: Call[];
}

const each = (actions: string, resource?: string, context?: Call[2]): Call[] =>
  actions.split(' ').map((action) => [action, resource, context]);
const via = (service: string) => ({ 'kms:ViaService': `${service}.REGION.amazonaws.com` });
const types = (...list: string[]) => ({ 'route53:ChangeResourceRecordSetsRecordTypes': list });

const KEY = 'kms:~:key/mine';
const ZONE = 'route53:::hostedzone/Z0123';
const OTHER_ZONE = 'route53:::hostedzone/Z01234';
const SECRET = 'secretsmanager:~:secret:prod/db-AbC123';
const PARAMETER = 'ssm:~:parameter/prod/db/password';
const SNAPSHOT = 'ec2:REGION::snapshot/snap-1';
const VOLUME = 'ec2:~:volume/vol-1';
const GROUP = 'logs:~:log-group:/eks/prod/app';
const REPOSITORY = 'ecr:~:repository/team/app';
const SECRETS = { secrets: ['prod/db'], parameters: ['/prod/*'] };
const PULL = 'ecr:BatchCheckLayerAvailability ecr:BatchGetImage ecr:GetDownloadUrlForLayer';
const PUSH = 'ecr:InitiateLayerUpload ecr:UploadLayerPart ecr:CompleteLayerUpload ecr:PutImage';
const SCALED_GROUP = 'autoscaling:~:autoScalingGroup:1:autoScalingGroupName/nodes';
const BALANCER = 'elasticloadbalancing:~:loadbalancer/app/web/1';

const NOT_OTHER_SECRETS: Call[] = [
  ['secretsmanager:GetSecretValue', 'secretsmanager:~:secret:prod/db-admin-AbC123'],
  ...each('secretsmanager:PutSecretValue secretsmanager:DeleteSecret', SECRET),
  ...each('ssm:GetParameter ssm:GetParameters', 'ssm:~:parameter/production/db'),
  ['ssm:PutParameter', PARAMETER],
  ['kms:Decrypt', KEY],
  ['kms:Decrypt', 'kms:~:key/other', via('ssm')],
];

const LOGGING: Call[] = [
  ...each('logs:CreateLogGroup logs:PutRetentionPolicy', GROUP),
  ...each('logs:CreateLogStream logs:PutLogEvents', `${GROUP}:log-stream:pod`),
];

const NOT_OTHER_LOGS: Call[] = [
  ['logs:CreateLogGroup', `${GROUP}2`],
  ['logs:PutLogEvents', `${GROUP}2:log-stream:pod`],
  ['logs:GetLogEvents', `${GROUP}:log-stream:pod`],
  ['logs:DeleteLogGroup', GROUP],
];

const PROGRAMS: Record<string, Program> = {
  externalDns: {
    permissions: () => Permissions.externalDns({ hostedZoneIds: ['Z0123'] }),
    makes: [
      ['route53:ListHostedZones'],
      ...each('route53:ListResourceRecordSets route53:ListTagsForResources', ZONE),
      ['route53:ListResourceRecordSets', OTHER_ZONE],
      ['route53:ChangeResourceRecordSets', ZONE, types('A', 'TXT')],
    ],
    mayNot: [
      ['route53:ChangeResourceRecordSets', OTHER_ZONE],
      ['route53:DeleteHostedZone', ZONE],
    ],
  },
  certManager: {
    permissions: () => Permissions.certManager({ hostedZoneIds: ['Z0123'] }),
    makes: [
      ['route53:ListHostedZonesByName'],
      ['route53:ChangeResourceRecordSets', ZONE, types('TXT')],
      ['route53:GetChange', 'route53:::change/C1'],
    ],
    mayNot: [
      ['route53:ChangeResourceRecordSets', ZONE, types('TXT', 'A')],
      ['route53:ChangeResourceRecordSets', OTHER_ZONE, types('TXT')],
    ],
  },
  externalSecrets: {
    permissions: (kmsKeyArns) => Permissions.externalSecrets({ ...SECRETS, kmsKeyArns }),
    makes: [
      ...each('secretsmanager:GetSecretValue secretsmanager:DescribeSecret', SECRET),
      ...each('ssm:GetParameter ssm:ListTagsForResource', PARAMETER),
      ['kms:Decrypt', KEY, via('secretsmanager')],
      ['kms:Decrypt', KEY, via('ssm')],
    ],
    mayNot: [...NOT_OTHER_SECRETS, ...each('secretsmanager:ListSecrets ssm:DescribeParameters')],
  },
  externalSecretsFinding: {
    permissions: () => Permissions.externalSecrets({ ...SECRETS, find: true }),
    makes: [
      ...each('secretsmanager:ListSecrets secretsmanager:BatchGetSecretValue ssm:DescribeParameters'),
      ['ssm:GetParametersByPath', 'ssm:~:parameter/prod/db'],
    ],
    mayNot: [...NOT_OTHER_SECRETS, ['ssm:GetParametersByPath', 'ssm:~:parameter/test']],
  },
  secretsStore: {
    permissions: (kmsKeyArns) => Permissions.secretsStore({ ...SECRETS, kmsKeyArns }),
    makes: [
      ...each('secretsmanager:GetSecretValue secretsmanager:DescribeSecret', SECRET),
      ['ssm:GetParameters', PARAMETER],
      ['kms:Decrypt', KEY, via('secretsmanager')],
    ],
    mayNot: NOT_OTHER_SECRETS,
  },
  velero: {
    permissions: (kmsKeyArns) => Permissions.velero({ buckets: ['backups'], prefix: 'prod', kmsKeyArns }),
    makes: [
      ['s3:ListBucket', 's3:::backups'],
      ...each('s3:GetObject s3:PutObject s3:PutObjectTagging s3:DeleteObject', 's3:::backups/prod/backups/a'),
      ['s3:AbortMultipartUpload', 's3:::backups/prod/backups/a'],
      ...each('kms:GenerateDataKey kms:Decrypt', KEY, via('s3')),
      ...each('ec2:DescribeVolumes ec2:DescribeSnapshots'),
      ...each('ec2:CreateSnapshot ec2:CreateVolume', VOLUME),
      ['ec2:CreateSnapshot', SNAPSHOT, { 'aws:RequestTag/velero.io/backup': 'daily' }],
      ['ec2:CreateTags', SNAPSHOT, { 'ec2:CreateAction': 'CreateSnapshot' }],
      ['ec2:CreateTags', VOLUME, { 'ec2:CreateAction': 'CreateVolume' }],
      ...each('ec2:CreateVolume ec2:DeleteSnapshot', SNAPSHOT, { 'aws:ResourceTag/velero.io/backup': 'daily' }),
      ...each('kms:CreateGrant kms:GenerateDataKeyWithoutPlaintext kms:ReEncryptFrom', KEY, via('ec2')),
    ],
    mayNot: [
      ['s3:DeleteObject', 's3:::backups/production/a'],
      ['ec2:CreateSnapshot', SNAPSHOT],
      ...each('ec2:DeleteSnapshot ec2:CreateVolume ec2:CreateTags ec2:ModifySnapshotAttribute', SNAPSHOT),
      ['ec2:DeleteVolume', VOLUME],
      ['kms:CreateGrant', KEY],
    ],
  },
  veleroWithoutSnapshots: {
    permissions: () => Permissions.velero({ buckets: ['backups'], volumeSnapshots: false }),
    makes: [['s3:PutObject', 's3:::backups/a']],
    mayNot: [['ec2:CreateSnapshot', VOLUME]],
  },
  keda: {
    permissions: () =>
      Permissions.keda({
        queues: ['jobs'],
        streams: ['clicks'],
        tables: ['orders'],
        prometheusWorkspaces: ['ws-1'],
        cloudWatchMetrics: true,
      }),
    makes: [
      ['sqs:GetQueueAttributes', 'sqs:~:jobs'],
      ['kinesis:DescribeStreamSummary', 'kinesis:~:stream/clicks'],
      ...each('dynamodb:DescribeTable dynamodb:Query', 'dynamodb:~:table/orders'),
      ['dynamodb:Query', 'dynamodb:~:table/orders/index/open'],
      ['dynamodb:DescribeStream', 'dynamodb:~:table/orders/stream/2027'],
      ['aps:QueryMetrics', 'aps:~:workspace/ws-1'],
      ['cloudwatch:GetMetricData'],
    ],
    mayNot: [
      ['sqs:ReceiveMessage', 'sqs:~:jobs'],
      ['sqs:GetQueueAttributes', 'sqs:~:jobs2'],
      ['dynamodb:Query', 'dynamodb:~:table/orders2'],
      ['kinesis:GetRecords', 'kinesis:~:stream/clicks'],
    ],
  },
  openTelemetry: {
    permissions: () =>
      Permissions.openTelemetry({ traces: true, logGroups: ['/eks/prod/app'], prometheusWorkspaces: ['ws-1'] }),
    makes: [
      ...LOGGING,
      ['logs:TagResource', GROUP],
      ...each('xray:PutTraceSegments xray:PutTelemetryRecords xray:GetSamplingRules xray:GetSamplingTargets'),
      ['aps:RemoteWrite', 'aps:~:workspace/ws-1'],
    ],
    mayNot: [...NOT_OTHER_LOGS, ['xray:BatchGetTraces'], ['aps:RemoteWrite', 'aps:~:workspace/ws-2']],
  },
  fluentBit: {
    permissions: (kmsKeyArns) =>
      Permissions.fluentBit({
        logGroups: ['/eks/prod/app'],
        buckets: ['logs'],
        deliveryStreams: ['logs'],
        streams: ['logs'],
        kmsKeyArns,
      }),
    makes: [
      ...LOGGING,
      ...each('s3:PutObject s3:AbortMultipartUpload', 's3:::logs/2027/a'),
      ['firehose:PutRecordBatch', 'firehose:~:deliverystream/logs'],
      ['kinesis:PutRecords', 'kinesis:~:stream/logs'],
      ['kms:GenerateDataKey', KEY, via('kinesis')],
    ],
    mayNot: [...NOT_OTHER_LOGS, ...each('s3:GetObject s3:DeleteObject', 's3:::logs/2027/a')],
  },
  s3Read: {
    permissions: (kmsKeyArns) => Permissions.s3Read({ buckets: ['reports'], prefix: 'team', kmsKeyArns }),
    makes: [
      ['s3:GetObject', 's3:::reports/team/a'],
      ['s3:ListBucket', 's3:::reports', { 's3:prefix': 'team/' }],
      ['s3:GetBucketLocation', 's3:::reports'],
      ['kms:Decrypt', KEY, via('s3')],
    ],
    mayNot: [
      ['s3:GetObject', 's3:::reports/teams/a'],
      ['s3:ListBucket', 's3:::reports'],
      ...each('s3:PutObject s3:DeleteObject', 's3:::reports/team/a'),
    ],
  },
  s3Write: {
    permissions: (kmsKeyArns) => Permissions.s3Write({ buckets: ['reports'], kmsKeyArns }),
    makes: [
      ...each('s3:PutObject s3:AbortMultipartUpload s3:ListMultipartUploadParts s3:DeleteObject', 's3:::reports/a'),
      ...each('kms:GenerateDataKey kms:Decrypt', KEY, via('s3')),
    ],
    mayNot: [
      ...each('s3:GetObject s3:PutObjectAcl s3:DeleteObjectVersion', 's3:::reports/a'),
      ['s3:PutObject', 's3:::reports2/a'],
    ],
  },
  ecrPull: {
    permissions: () => Permissions.ecrPull({ repositories: ['team/*'] }),
    makes: [['ecr:GetAuthorizationToken'], ...each(PULL, REPOSITORY)],
    mayNot: [...each(PUSH, REPOSITORY), ['ecr:BatchGetImage', 'ecr:~:repository/other']],
  },
  ecrPush: {
    permissions: () => Permissions.ecrPush({ repositories: ['team/app'] }),
    makes: [['ecr:GetAuthorizationToken'], ...each(`${PULL} ${PUSH}`, REPOSITORY)],
    mayNot: [
      ['ecr:BatchDeleteImage', REPOSITORY],
      ['ecr:PutImage', `${REPOSITORY}2`],
    ],
  },
  // The tests of the two built-in controllers go through all their calls.
  clusterAutoscaler: {
    permissions: () => Permissions.clusterAutoscaler(),
    makes: [
      [
        'autoscaling:SetDesiredCapacity',
        SCALED_GROUP,
        { 'autoscaling:ResourceTag/kubernetes.io/cluster/prod': 'owned' },
      ],
    ],
    mayNot: [['autoscaling:SetDesiredCapacity', SCALED_GROUP]],
  },
  loadBalancerController: {
    permissions: () => Permissions.loadBalancerController(),
    makes: [['elasticloadbalancing:DeleteLoadBalancer', BALANCER, { 'aws:ResourceTag/elbv2.k8s.aws/cluster': 'prod' }]],
    mayNot: [
      ['elasticloadbalancing:DeleteLoadBalancer', BALANCER, { 'aws:ResourceTag/elbv2.k8s.aws/cluster': 'test' }],
    ],
  },
};

function arnIn(region: string, resource: string): string {
  const placed = resource.replace('~', `REGION:${ACCOUNT}`).replace('REGION', region);
  return `arn:${placeOf(region).partition}:${placed}`;
}

/** The calls that the role with this id may make. */
async function allowedOf(state: State, id: string, calls: Call[], region = 'eu-west-1'): Promise<Call[]> {
  const role = state.one('aws_iam_role', `.${id}_`);
  const allowed: Call[] = [];
  for (const call of calls) {
    const context = JSON.parse(JSON.stringify(call[2] ?? {}).replace('REGION', region));
    if (await isAllowed(state, role, call[0], call[1] && arnIn(region, call[1]), context)) allowed.push(call);
  }
  return allowed;
}

function existing() {
  const stack = newStack();
  const cluster = Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
  const identity = (id: string, props: object) =>
    new WorkloadIdentity(stack, id, { cluster, namespace: 'team', serviceAccountName: id.toLowerCase(), ...props });
  return { stack, identity };
}

describe('with the region in a variable', () => {
  let states: State[];

  beforeAll(async () => {
    const stack = newStack();
    (stack.node.findChild('Aws') as any).region = textVariable(stack, 'region');
    const keys = [textVariable(stack, 'key')];
    const oidcProviderArn = textVariable(stack, 'oidc');
    const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, oidcProviderArn });
    for (const [id, { permissions }] of Object.entries(PROGRAMS)) {
      const account = { namespace: 'team', serviceAccountName: id.toLowerCase() };
      new WorkloadIdentity(stack, id, { cluster, ...account, permissions: [permissions(keys)] });
    }
    const variablesOf = (region: string) => ({
      region,
      key: arnIn(region, KEY),
      oidc: placeOf(region).arn('iam', 'oidc-provider/oidc.example.com/id/1'),
    });
    states = await renderEach(
      stack,
      ALL_REGIONS.map((region) => ({ region, variables: variablesOf(region) })),
    );
  });

  it.each(Object.keys(PROGRAMS))('%s may make its calls and no others, in every partition', async (id) => {
    const { makes, mayNot } = PROGRAMS[id];
    for (const [index, region] of ALL_REGIONS.entries()) {
      expect(await allowedOf(states[index], id, [...makes, ...mayNot], region)).toEqual(makes);
    }
  });

  it('every action exists', async () => {
    expect(await unknownActions(actionsIn(states[0]))).toEqual([]);
  });
});

it('takes names and ARNs from variables, one by one or as a list', async () => {
  const { stack, identity } = existing();
  const list = (name: string, items: string[]) =>
    new TerraformVariable(stack, name, { type: 'list(string)', default: items }).listValue;
  const given = {
    buckets: ['a', 'arn:aws:s3:::b'],
    zones: ['/hostedzone/Z0123'],
    groups: [`${arnIn('eu-west-1', GROUP)}:*`],
  };
  const permissions = ({ buckets, zones, groups }: typeof given, prefix: string, parameter: string) => [
    Permissions.s3Read({ buckets, prefix }),
    Permissions.certManager({ hostedZoneIds: zones }),
    Permissions.fluentBit({ logGroups: groups }),
    Permissions.secretsStore({ parameters: [parameter] }),
  ];
  identity('Plain', { permissions: permissions(given, 'team/', '/prod/*') });
  identity('Variable', {
    permissions: permissions(
      {
        buckets: list('buckets', given.buckets),
        zones: list('zones', given.zones),
        groups: list('groups', given.groups),
      },
      textVariable(stack, 'prefix', 'team/'),
      textVariable(stack, 'parameter', '/prod/*'),
    ),
  });
  const state = await render(stack);
  const [plain, variable] = ['Plain', 'Variable'].map((id) => policiesOf(state, state.one('aws_iam_role', id)));
  expect(variable).toEqual(plain);
  const calls: Call[] = [['s3:GetObject', 's3:::a/team/x'], ['s3:GetObject', 's3:::b/team/x'], ...LOGGING];
  expect(await allowedOf(state, 'Variable', calls)).toEqual(calls);
  expect((await refusals(stack, { variables: { zones: [] } })).join()).toContain('permissions[1].hostedZoneIds has 0');
});

it("takes a secret's ARN with or without the six characters that end it", async () => {
  const { stack, identity } = existing();
  const whole = arnIn('eu-west-1', SECRET);
  const partial = whole.replace('-AbC123', '');
  const given = {
    Whole: whole,
    Partial: partial,
    Wild: `${partial}-??????`,
    Variable: textVariable(stack, 'a', partial),
  };
  for (const [id, secret] of Object.entries(given)) {
    identity(id, { permissions: [Permissions.secretsStore({ secrets: [secret] })] });
  }
  const state = await render(stack);
  const read: Call = ['secretsmanager:GetSecretValue', SECRET];
  for (const id of Object.keys(given)) {
    expect(await allowedOf(state, id, [read, NOT_OTHER_SECRETS[0]])).toEqual([read]);
  }
});

it("takes the URL that a queue's or a repository's resource gives", async () => {
  const { stack, identity } = existing();
  const urls = ['https://sqs.us-east-1.amazonaws.com/444455556666/jobs.fifo', 'mail'];
  const queues = new TerraformVariable(stack, 'queues', { type: 'list(string)', default: urls }).listValue;
  const repositories = [textVariable(stack, 'repository', '444455556666.dkr.ecr.us-east-1.amazonaws.com/team/app')];
  identity('App', { permissions: [Permissions.keda({ queues }), Permissions.ecrPull({ repositories })] });
  const calls: Call[] = [
    ['sqs:GetQueueAttributes', 'sqs:us-east-1:444455556666:jobs.fifo'],
    ['sqs:GetQueueAttributes', 'sqs:~:mail'],
    ['ecr:BatchGetImage', 'ecr:us-east-1:444455556666:repository/team/app'],
  ];
  expect(await allowedOf(await render(stack), 'App', [...calls, ['ecr:BatchGetImage', REPOSITORY]])).toEqual(calls);
});

it('denies all but what notActions and notResources name', async () => {
  const { stack, identity } = existing();
  identity('App', {
    statements: [
      { notActions: ['s3:DeleteObject'], resources: ['*'] },
      { effect: 'Deny', actions: ['s3:*'], notResources: ['arn:aws:s3:::reports/*'] },
    ],
  });
  const calls: Call[] = [...each('s3:GetObject s3:DeleteObject', 's3:::reports/a'), ['s3:GetObject', 's3:::other/a']];
  expect(await allowedOf(await render(stack), 'App', calls)).toEqual([calls[0]]);
});

it('takes a policy as saved, with tokens in it, or as one token, and leaves its variables to IAM', async () => {
  const { stack, identity } = existing();
  const policyOf = (bucket: string) => ({
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action: ['s3:GetObject'], Resource: [`arn:aws:s3:::${bucket}/\${aws:userid}/*`] }],
  });
  const saved = `\ufeff${JSON.stringify(policyOf('reports'), null, 2).replaceAll('\n', '\r\n')}`;
  identity('Saved', { policyJson: saved });
  identity('Mixed', { policyJson: JSON.stringify(policyOf(textVariable(stack, 'bucket', 'reports'))) });
  identity('Whole', { policyJson: textVariable(stack, 'policy') });
  const state = await render(stack, { variables: { policy: saved } });
  for (const id of ['Saved', 'Mixed', 'Whole']) {
    expect(policiesOf(state, state.one('aws_iam_role', id))).toEqual([policyOf('reports')]);
  }
});

it('says what a role in another account must trust, under Pod Identity and IRSA', async () => {
  const stack = newStack({ region: 'cn-north-1' });
  const cluster = clusterIn(stack);
  const role = { name: 'reader', arn: 'arn:aws-cn:iam::444455556666:role/team/reader' };
  const ways = { chained: { targetRoleArn: role.arn }, direct: { role, identity: 'irsa' as const } };
  for (const [id, props] of Object.entries(ways)) {
    const identity = new WorkloadIdentity(stack, id, { cluster, namespace: 'team', serviceAccountName: id, ...props });
    new TerraformOutput(stack, `${id}_trust`, { value: identity.trustPolicyJson });
  }
  new TerraformOutput(stack, 'issuer', { value: cluster.oidcIssuerUrl });
  const state = await render(stack);
  const own = state.one('aws_iam_role', 'chained');
  const issuer = state.outputs.issuer.replace('https://', '');

  expect(JSON.parse(state.outputs.chained_trust).Statement).toEqual([
    { Effect: 'Allow', Principal: { AWS: own.arn }, Action: ['sts:AssumeRole', 'sts:TagSession'] },
  ]);
  expect(JSON.parse(state.outputs.direct_trust).Statement).toMatchObject([
    {
      Principal: { Federated: `arn:aws-cn:iam::444455556666:oidc-provider/${issuer}` },
      Condition: { StringEquals: { [`${issuer}:sub`]: 'system:serviceaccount:team:direct' } },
    },
  ]);
  expect(policiesOf(state, own)[0].Statement).toEqual([
    { Effect: 'Allow', Action: ['sts:AssumeRole', 'sts:TagSession'], Resource: [role.arn] },
  ]);
});
