// Source: object_store.go and volume_snapshotter.go of vmware-tanzu/velero-plugin-for-aws.
import type { Aws } from '../../core/aws';
import { flag } from '../../core/readers';
import type { PolicyStatement } from '../policy';
import { BUCKET_FIELDS, type BucketAccess, UPLOAD, UPLOAD_WITH_KEY, allowObjects } from './buckets';
import { allow, allowKeys, grantReader } from './grant';
import { BUCKETS } from './targets';

/** Where Velero keeps its backups. */
export interface VeleroAccess extends BucketAccess {
  /**
   * Whether it may snapshot and restore EBS volumes itself. CSI snapshots and file backups do not need that.
   * @default true
   */
  readonly volumeSnapshots?: boolean;
}

/** Velero puts it on every snapshot that it takes. */
const BACKUP_TAG = 'velero.io/backup';

export const velero = grantReader<VeleroAccess>({ ...BUCKET_FIELDS, volumeSnapshots: flag }, (access, { aws }) => [
  allowObjects(aws, `GetObject DeleteObject ${UPLOAD}`, access),
  // With no condition on the prefix, or S3 would answer "forbidden" where Velero expects "not found".
  allow('s3', 'ListBucket', BUCKETS.arns(aws, access.buckets)),
  allowKeys(UPLOAD_WITH_KEY, access.kmsKeyArns, ['s3']),
  ...(access.volumeSnapshots === false ? [] : snapshotStatements(aws, access.kmsKeyArns)),
]);

function snapshotStatements(aws: Aws, keyArns?: string[]): (PolicyStatement | undefined)[] {
  const volumes = aws.arn('ec2', 'volume/*');
  const snapshots = aws.arn('ec2', 'snapshot/*', { account: '*' });
  return [
    allow('ec2', 'DescribeVolumes DescribeSnapshots', ['*']),
    allow('ec2', 'CreateSnapshot CreateVolume', [volumes]),
    allow('ec2', 'CreateSnapshot', [snapshots], { Null: { [`aws:RequestTag/${BACKUP_TAG}`]: 'false' } }),
    allow('ec2', 'CreateVolume DeleteSnapshot', [snapshots], { Null: { [`aws:ResourceTag/${BACKUP_TAG}`]: 'false' } }),
    allow('ec2', 'CreateTags', [volumes, snapshots], {
      StringEquals: { 'ec2:CreateAction': ['CreateSnapshot', 'CreateVolume'] },
    }),
    allowKeys('CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncrypt*', keyArns, ['ec2']),
  ];
}
