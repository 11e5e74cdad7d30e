import { Addon, NodeRole, Permissions, WorkloadIdentity } from 'cdktf-eks';
import { SUBJECTS } from '../support/features/permissions';
import { clusterIn, nodesIn } from '../support/clusters';
import { expectTableToHold } from '../support/edits/trial';
import { isAllowed } from '../support/iam';
import { expectRefusal, scenario } from '../support/sandbox';
import { newStack } from '../support/stack';

const targetOf = (name: string) => `arn:aws-cn:iam::444455556666:role/${name}`;
const SAVED =
  '\ufeff{\r\n\t"Version": "2012-10-17",\r\n\t"Statement": {"Effect": "Deny", "Action": "s3:*", "Resource": "arn:aws-cn:s3:::reports/private/*"}\r\n}\r\n';

function stackWith(zone: string, target: string) {
  const stack = newStack({ region: 'cn-north-1' });
  const cluster = clusterIn(stack);
  const pushing = [Permissions.ecrPush({ repositories: ['team/*'] })];
  nodesIn(stack, cluster, { role: new NodeRole(stack, 'Builders', { cluster, permissions: pushing }) });
  const permissions = [Permissions.externalDns({ hostedZoneIds: [zone] })];
  new Addon(stack, 'Dns', { cluster, name: 'external-dns', permissions });
  const identity = (id: string, props: object) =>
    new WorkloadIdentity(stack, id, { cluster, namespace: 'team', serviceAccountName: id.toLowerCase(), ...props });
  identity('Reports', { permissions: [Permissions.s3Read({ buckets: ['reports'] })], policyJson: SAVED });
  identity('Abroad', { targetRoleArn: target ? targetOf(target) : undefined, sessionTags: false });
  return stack;
}

scenario('permissions, a saved policy and a target role apply and change in China', {}, async (sandbox) => {
  const may = (id: string, action: string, resource: string) =>
    isAllowed(sandbox.state, sandbox.state.one('aws_iam_role', `.${id}_`), action, resource);
  const mayChange = (zone: string) =>
    may('Dns', 'route53:ChangeResourceRecordSets', `arn:aws-cn:route53:::hostedzone/${zone}`);
  const associationOf = (name: string) =>
    [...sandbox.aws.cluster('prod', 'cn-north-1').associations.values()].find((each) => each.serviceAccount === name);

  await sandbox.apply(stackWith('Z1', 'first'));
  expect(await sandbox.plan()).toEqual([]);
  expect(associationOf('external-dns')?.roleArn).toBe(sandbox.state.one('aws_iam_role', '.Dns_').arn);
  expect(associationOf('abroad')).toMatchObject({ targetRoleArn: targetOf('first'), disableSessionTags: true });
  expect([await mayChange('Z1'), await mayChange('Z2')]).toEqual([true, false]);
  expect(await may('Reports', 's3:GetObject', 'arn:aws-cn:s3:::reports/a')).toBe(true);
  expect(await may('Reports', 's3:GetObject', 'arn:aws-cn:s3:::reports/private/a')).toBe(false);
  expect(await may('Builders', 'ecr:PutImage', 'arn:aws-cn:ecr:cn-north-1:123456789012:repository/team/a')).toBe(true);

  await sandbox.apply(stackWith('Z2', 'second'));
  expect(await sandbox.plan()).toEqual([]);
  expect(associationOf('abroad')?.targetRoleArn).toBe(targetOf('second'));
  expect([await mayChange('Z1'), await mayChange('Z2')]).toEqual([false, true]);

  await expectRefusal(
    sandbox,
    stackWith('Z2', ''),
    `targetRoleArn (none) was "${targetOf('second')}"`,
    '--association-id a-',
  );
});

scenario('real plans do what the edit table says of permissions', {}, (sandbox) =>
  expectTableToHold(sandbox, {
    subjects: SUBJECTS,
    isOneForEachProp: true,
    below(stack) {
      const cluster = clusterIn(stack);
      nodesIn(stack, cluster);
      return { cluster };
    },
  }),
);
