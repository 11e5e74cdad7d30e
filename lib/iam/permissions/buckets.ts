// Source: the S3 user guide, "Required permissions for Amazon S3 API operations".
import type { Aws } from '../../core/aws';
import { replaced } from '../../core/logic';
import { type Fields, refined, required, text } from '../../core/readers';
import type { PolicyStatement } from '../policy';
import { allow, allowKeys, grantReader } from './grant';
import { BUCKETS, keyArns } from './targets';

/** The objects of S3 that a program may use. */
export interface BucketAccess {
  /** The buckets, by name or ARN. */
  readonly buckets: string[];

  /**
   * The only folder of each bucket that it may use, such as `reports/2027`.
   * @default - the whole bucket
   */
  readonly prefix?: string;

  /**
   * Your own KMS keys that encrypt the data.
   * @default - none, which does for AWS's keys
   */
  readonly kmsKeyArns?: string[];
}

const folder = refined(
  text({ pattern: /[^/*]/, expected: 'a folder such as reports/2027, or left out', maxLength: 1024 }),
  (prefix) => replaced(prefix, /^\/+|\/\*?$/, ''),
);

export const BUCKET_FIELDS: Fields<BucketAccess> = {
  buckets: required(BUCKETS.read),
  prefix: folder,
  kmsKeyArns: keyArns,
};

export const UPLOAD = 'PutObject PutObjectTagging AbortMultipartUpload ListMultipartUploadParts';

/** An upload in parts decrypts as well. */
export const UPLOAD_WITH_KEY = 'GenerateDataKey Decrypt';

export function allowObjects(aws: Aws, actions: string, access: BucketAccess): PolicyStatement | undefined {
  return allow('s3', actions, BUCKETS.arns(aws, access.buckets, access.prefix ? `/${access.prefix}/*` : '/*'));
}

export const s3Read = grantReader<BucketAccess>(BUCKET_FIELDS, (access, { aws }) => {
  const { prefix } = access;
  const buckets = BUCKETS.arns(aws, access.buckets);
  return [
    allowObjects(aws, 'GetObject GetObjectVersion GetObjectTagging', access),
    allow('s3', 'ListBucket', buckets, prefix ? { StringLike: { 's3:prefix': `${prefix}/*` } } : undefined),
    allow('s3', 'GetBucketLocation', buckets),
    allowKeys('Decrypt', access.kmsKeyArns, ['s3']),
  ];
});

export const s3Write = grantReader<BucketAccess>(BUCKET_FIELDS, (access, { aws }) => [
  allowObjects(aws, `${UPLOAD} DeleteObject`, access),
  allow('s3', 'GetBucketLocation', BUCKETS.arns(aws, access.buckets)),
  allowKeys(UPLOAD_WITH_KEY, access.kmsKeyArns, ['s3']),
]);
