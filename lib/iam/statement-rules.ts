// Statements that IAM refuses, or takes though they can never apply. Source: the IAM user guide's policy reference.
import { type Checks, show } from '../core/checks';
import { isList, isMap } from '../core/data';
import { holdsToken, isToken } from '../core/tokens';

/** What a condition key is compared with: a scalar, or a list of them. */
export function checkConditionValues(checks: Checks, path: string, keys: Record<string, unknown>): void {
  for (const [key, value] of Object.entries(keys)) {
    const items = isList(value) ? value : [value];
    if (items.some((item) => item === null || isMap(item) || isList(item))) {
      checks.refuse(`${path}[${show(key)}] (${show(value)}) must be a string, a number, a boolean or a list of them.`);
    } else if (!key.includes(':') && !isToken(key)) {
      checks.warn(`${path} has the key ${show(key)}, and IAM's keys have a prefix, as aws:SourceVpc has. Add it.`);
    }
  }
}

/** The commonest actions on objects and on buckets. Source: the Service Authorization Reference for S3. */
const S3_LEVELS = [
  {
    actions: /^s3:(Get|Put|Delete)Object$/i,
    otherLevel: /^arn:[^:]*:s3:::[^/*?$]+$/,
    remedy: 'acts on objects, and resources names only buckets. Add the ARN with /* at its end',
  },
  {
    actions: /^s3:(ListBucket|GetBucketLocation)$/i,
    otherLevel: /^arn:[^:]*:s3:::[^/]+\//,
    remedy: "acts on a bucket, and resources names only objects. Add the bucket's own ARN",
  },
];

interface Scope {
  readonly actions?: string[];
  readonly resources?: string[];
}

/** Warns of an action that no statement applies to anything. One list of actions is often given to several. */
export function warnOfIdleActions(checks: Checks, prop: string, statements: readonly Scope[]): void {
  for (const { actions, otherLevel, remedy } of S3_LEVELS) {
    const naming = statements.filter((statement) => statement.actions?.some((action) => actions.test(action)));
    const resources = naming.flatMap((statement) => statement.resources ?? '*');
    if (naming.length > 0 && !holdsToken(resources) && resources.every((resource) => otherLevel.test(resource))) {
      const action = naming[0].actions?.find((each) => actions.test(each));
      checks.warn(`${prop} has ${show(action)} to no effect: it ${remedy}.`);
    }
  }
}

/** An ARN of S3 with an account, which names none of the kinds that have one. S3 may gain kinds. */
const PLACED_BUCKET =
  /^arn:[^:]*:s3:[^:]*:\d+:(?!accesspoint|access-grants|async-request|job|storage-lens)[\w.-]+(\/|$)/;

export function warnOfPlacedBuckets(checks: Checks, prop: string, statements: readonly Scope[]): void {
  for (const resource of statements
    .flatMap(({ resources }) => resources ?? [])
    .filter((each) => PLACED_BUCKET.test(each))) {
    checks.warn(
      `${prop} has the resource ${show(resource)}, and a bucket's ARN has no region or account. If it is one, write arn:PARTITION:s3:::BUCKET.`,
    );
  }
}
