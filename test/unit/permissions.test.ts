import { Addon, Cluster, FargateProfile, HelmController, Permissions, WorkloadIdentity } from 'cdktf-eks';
import { ATTRIBUTES, roleNamed, workingCluster } from '../support/clusters';
import { all, newStack, one, synth, warningsOf } from '../support/stack';

const OTHER_ROLE = { name: 'reader', arn: 'arn:aws:iam::444455556666:role/reader' };
const ZONES = { hostedZoneIds: ['Z0123'] };
const READ = { Effect: 'Allow', Action: 's3:GetObject', Resource: 'arn:aws:s3:::reports/*' };
const policyOf = (...Statement: object[]) => JSON.stringify({ Version: '2012-10-17', Statement }, null, 2);

function withIdentity(props: object, region = 'eu-west-1') {
  const stack = newStack({ region });
  const cluster = Cluster.fromAttributes(stack, 'Cluster', ATTRIBUTES);
  new WorkloadIdentity(stack, 'App', { cluster, namespace: 'team', serviceAccountName: 'app', ...props });
  return stack;
}

const output = (props: object, region?: string) => synth(withIdentity(props, region));
const granting = (...permissions: unknown[]) => ({ permissions });

describe('permissions', () => {
  it.each<[unknown, string]>([
    [Permissions.externalDns({ hostedZoneIds: ['example.com'] }), '.hostedZoneIds[0] ("example.com") must be the id'],
    [Permissions.externalDns({ hostedZoneIds: [] }), '.hostedZoneIds has 0 items'],
    [(Permissions as any).certManager(), '.hostedZoneIds is required'],
    [Permissions.s3Read({ buckets: ['reports/2027'] }), `.buckets[0] ("reports/2027") must be a bucket's name`],
    [Permissions.s3Read({ buckets: ['arn:aws:s3:::reports/*'] }), '.buckets[0] ("arn:aws:s3:::reports/*") must be'],
    [Permissions.s3Write({ buckets: ['reports'], prefix: '/' }), '.prefix ("/") must be a folder'],
    [Permissions.velero({ bucket: 'backups' } as any), ' has no key "bucket". Did you mean "buckets"?'],
    [Permissions.keda({ queues: ['https://sqs.eu-west-1.amazonaws.com/1/jobs'] }), '.queues[0] ("https:'],
    [Permissions.keda({ queues: ['arn:aws:sns:eu-west-1:123456789012:jobs'] }), '.queues[0] ("arn:aws:sns:'],
    [Permissions.ecrPull({ repositories: ['123456789012.dkr.ecr.eu-west-1.amazonaws.com/a'] }), '.repositories[0]'],
    [Permissions.secretsStore({ secrets: ['a'], kmsKeyArns: ['alias/mine'] }), '.kmsKeyArns[0] ("alias/mine") is an'],
    [Permissions.externalSecrets({ find: true }), ' would allow nothing. State one of secrets, parameters.'],
    [Permissions.openTelemetry({ traces: false }), ' would allow nothing'],
    [{ actions: ['s3:GetObject'] }, ' (an object) must be made by Permissions'],
  ])('refuse mistake %#', (given, message) => {
    expect(() => output(granting(given))).toThrow(`[prod/App] permissions[0]${message}`);
  });

  it('refuse an ARN of another partition', () => {
    const props = granting(Permissions.s3Read({ buckets: ['arn:aws:s3:::reports'] }));
    expect(() => output(props, 'cn-north-1')).toThrow(/permissions\[0\].buckets\[0\] .* is in the partition aws,/);
  });

  it('read input as users type it', () => {
    const typed = granting(
      Permissions.externalDns({ hostedZoneIds: [' /hostedzone/z0123 '] }),
      Permissions.s3Read({ buckets: ['s3://reports/'], prefix: '/2027/*' }),
      Permissions.secretsStore({ parameters: ['/prod/*'] }),
    );
    const clean = granting(
      Permissions.externalDns(ZONES),
      Permissions.s3Read({ buckets: ['reports'], prefix: '2027' }),
      Permissions.secretsStore({ parameters: ['prod/*'] }),
    );
    expect(output(typed)).toEqual(output(clean));
  });

  it('take an empty list as none', () => {
    const secrets = ['prod/*'];
    expect(output(granting(Permissions.externalSecrets({ secrets, parameters: [], kmsKeyArns: [] })))).toEqual(
      output(granting(Permissions.externalSecrets({ secrets }))),
    );
    expect(() => output(granting(Permissions.keda({ queues: [] })))).toThrow('would allow nothing');
  });

  it("count against IAM's limit together with a policy", () => {
    const names = Array.from({ length: 150 }, (_, index) => `a-bucket-of-reports-${index}`);
    const props = granting(Permissions.fluentBit({ buckets: names }));
    const policyJson = policyOf({ ...READ, Resource: names.map((name) => `arn:aws:s3:::${name}/*`) });
    expect(all(output(props), 'aws_iam_role_policy')).toHaveLength(1);
    expect(all(output({ policyJson }), 'aws_iam_role_policy')).toHaveLength(1);
    expect(() => output({ ...props, policyJson })).toThrow(/permissions and policyJson come to \d+ characters/);
  });

  it.each([
    granting(Permissions.externalDns(ZONES)),
    { policyJson: policyOf(READ) },
    { permissionsBoundary: 'arn:aws:iam::123456789012:policy/boundary' },
  ])('are refused beside a role made elsewhere, as the other props of a role are: %#', (props) => {
    expect(() => output({ ...props, role: roleNamed('mine') })).toThrow(`${Object.keys(props)} cannot be applied`);
  });

  it('reach the role of a HelmController', () => {
    const { stack, cluster } = workingCluster();
    const chart = { name: 'external-dns', repository: 'https://charts.example.com', version: '1.0.0' };
    new HelmController(stack, 'Dns', { cluster, chart, permissions: [Permissions.externalDns(ZONES)] });
    expect(one(synth(stack), 'aws_iam_role_policy', 'Dns').policy).toContain('hostedzone/Z0123');
  });
});

it("gives one role a permissions boundary in place of the cluster's", () => {
  const [usual, own] = ['usual', 'own'].map((name) => `arn:aws:iam::123456789012:policy/${name}`);
  const { stack, cluster } = workingCluster({ permissionsBoundary: usual });
  new WorkloadIdentity(stack, 'App', { cluster, namespace: 'a', serviceAccountName: 'a', permissionsBoundary: own });
  const bounded = all(synth(stack), 'aws_iam_role').filter((role) => role.permissions_boundary !== usual);
  expect(bounded).toMatchObject([{ address: expect.stringContaining('.App_'), permissions_boundary: own }]);
});

describe('an add-on that needs permissions', () => {
  function warnings(props: object) {
    const { stack, cluster } = workingCluster();
    const { role } = new Addon(stack, 'Dns', { cluster, name: 'external-dns', ...props });
    return { hasRole: role !== undefined, warnings: warningsOf(stack) };
  }

  it.each([
    granting(Permissions.externalDns(ZONES)),
    { policyJson: policyOf(READ) },
    { targetRoleArn: OTHER_ROLE.arn },
  ])('gets a role and no warning when it is given some: %#', (props) =>
    expect(warnings(props)).toEqual({ hasRole: true, warnings: [] }),
  );

  it('may be the S3 driver, with no bucketArns', () => {
    const props = granting(Permissions.s3Read({ buckets: ['reports'] }));
    expect(warnings({ name: 'aws-mountpoint-s3-csi-driver', ...props })).toEqual({ hasRole: true, warnings: [] });
  });

  it('is told which, when the list is empty', () => {
    expect(warnings(granting()).warnings).toEqual([expect.stringContaining('Permissions.externalDns(')]);
  });
});

describe('a statement', () => {
  it.each([
    [{ resources: ['*'] }, '.actions is required. State it, or notActions.'],
    [{ actions: ['*'] }, '.resources is required. State it, or notResources.'],
    [{ actions: ['*'], notActions: ['iam:*'], resources: ['*'] }, ' has both actions and notActions'],
    [{ actions: ['*'], resources: ['*'], notResources: ['*'] }, ' has both resources and notResources'],
    [{ notActions: ['GetObject'], resources: ['*'] }, '.notActions[0] ("GetObject") must be an action'],
  ])('is refused as %j', (statement, message) => {
    expect(() => output({ statements: [statement] })).toThrow(`statements[0]${message}`);
  });
});

describe('policyJson', () => {
  it.each([
    ['a BOM, tabs and CRLF', `\ufeff${policyOf(READ).replaceAll('  ', '\t').replaceAll('\n', '\r\n')}\r\n`],
    ['one statement in no list', JSON.stringify({ Version: '2012-10-17', Statement: READ })],
    ['an empty Sid and a list', policyOf({ ...READ, Sid: '', Action: [READ.Action] })],
  ])('is the same with %s', (_name, policyJson) => {
    expect(output({ policyJson })).toEqual(output({ policyJson: policyOf(READ) }));
  });

  it.each([
    ['policy.json', /is not JSON: pass the policy's text/],
    ['{\n"Version": "2012-10-17",\n}', /is not JSON: .*line 3/],
    [Buffer.from(policyOf(READ), 'utf16le').toString(), /looks like UTF-16/],
    [policyOf(READ).replace('"Action"', '"Resource": "*",\n"Action"'), /repeats a key on line 8/],
    [policyOf({ ...READ, Principal: '*' }), /Statement\[0\].Principal belongs in a trust policy/],
    [policyOf({ ...READ, Effect: undefined }), /Statement\[0\].Effect is required/],
    [policyOf({ ...READ, Conditions: {} }), /has no key "Conditions". Did you mean "Condition"/],
    [policyOf({ ...READ, NotAction: '*' }), /has both Action and NotAction/],
    [policyOf({ ...READ, Sid: 'A' }, { ...READ, Sid: 'A' }), /policyJson have the sid "A" twice/],
    [policyOf({ ...READ, Resource: 'arn:aws-cn:s3:::a/*' }), /Resource\[0\] .* is in the partition aws-cn/],
    [policyOf(), /Statement has 0 items/],
    ['null', /policyJson \(null\) must be an object/],
  ])('is refused for mistake %#', (policyJson, message) => {
    expect(() => output({ policyJson })).toThrow(message);
  });

  it('is warned of for an action to no effect', () => {
    const stack = withIdentity({ policyJson: policyOf({ ...READ, Resource: 'arn:aws:s3:::reports' }) });
    expect(warningsOf(stack)).toEqual([expect.stringContaining('policyJson has "s3:GetObject" to no effect')]);
  });
});

describe('targetRoleArn', () => {
  const targetRoleArn = OTHER_ROLE.arn;

  it('is refused where there is no Pod Identity', () => {
    expect(() => output({ targetRoleArn, identity: 'irsa' })).toThrow('Pass that role as role');
    expect(() => output({ targetRoleArn: targetRoleArn.replace('aws', 'aws-iso') }, 'us-iso-east-1')).toThrow(
      'which targetRoleArn needs) does not exist in the region us-iso-east-1',
    );
  });

  it('is refused on Fargate, not dropped for IRSA', () => {
    const { stack, cluster } = workingCluster();
    new WorkloadIdentity(stack, 'App', { cluster, namespace: 'jobs', serviceAccountName: 'app', targetRoleArn });
    new FargateProfile(stack, 'Jobs', { cluster, selectors: [{ namespace: 'jobs' }] });
    expect(() => synth(stack)).toThrow('which targetRoleArn needs) does not work on Fargate');
  });

  it('hides the permissions beside it, which gets a warning', () => {
    expect(warningsOf(withIdentity({ targetRoleArn, ...granting(Permissions.externalDns(ZONES)) }))).toEqual([
      expect.stringContaining('permissions does not reach the pods'),
    ]);
  });

  it('leaves a role made elsewhere as it is', () => {
    const json = output({ targetRoleArn, role: roleNamed('mine') });
    expect(one(json, 'aws_eks_pod_identity_association').target_role_arn).toBe(targetRoleArn);
    expect(all(json, 'aws_iam_role_policy')).toEqual([]);
  });
});
