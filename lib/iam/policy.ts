import { arnOf } from '../core/arns';
import { type Checks, show, suggestion } from '../core/checks';
import { isMap, mapLeaves, words } from '../core/data';
import { json } from '../core/encode';
import { type Fields, type Reader, choice, rawData, refined, stringList, struct, text } from '../core/readers';
import { isToken, withoutTokens } from '../core/tokens';
import { checkConditionValues, warnOfIdleActions, warnOfPlacedBuckets } from './statement-rules';

/** One statement of an IAM policy. */
export interface PolicyStatement {
  /**
   * The actions, such as `s3:GetObject`.
   * @default - all but `notActions`; state one of the two
   */
  readonly actions?: string[];

  /**
   * The only actions that the statement is not about.
   * @default - none
   */
  readonly notActions?: string[];

  /**
   * The ARNs that the actions apply to, or `*`. Policy variables such as `${aws:username}` stay as written.
   * @default - all but `notResources`; state one of the two
   */
  readonly resources?: string[];

  /**
   * The only ARNs that the actions do not apply to.
   * @default - none
   */
  readonly notResources?: string[];

  /**
   * Whether the actions are allowed or denied.
   * @default 'Allow'
   */
  readonly effect?: 'Allow' | 'Deny';

  /**
   * Conditions by operator and key, as in IAM's JSON: `{ StringEquals: { 'aws:RequestedRegion': 'eu-west-1' } }`.
   * @default - none
   */
  readonly conditions?: Record<string, unknown>;

  /**
   * A label for the statement, of letters and digits.
   * @default - none
   */
  readonly sid?: string;
}

/** IAM's limit for all inline policies of a role together, in characters. */
const INLINE_POLICY_LIMIT = 10_240;

/** Source: the IAM user guide, "Condition operators". */
const OPERATORS = [
  ...['String', 'Arn'].flatMap((type) => words('Equals NotEquals Like NotLike').map((test) => type + test)),
  ...['Numeric', 'Date'].flatMap((type) =>
    words('Equals NotEquals LessThan LessThanEquals GreaterThan GreaterThanEquals').map((test) => type + test),
  ),
  ...words('StringEqualsIgnoreCase StringNotEqualsIgnoreCase Bool BinaryEquals IpAddress NotIpAddress Null'),
];

function checkConditions(conditions: Record<string, unknown>, path: string, checks: Checks): Record<string, unknown> {
  for (const [operator, keys] of Object.entries(conditions)) {
    const bare = operator.replace(/^For(AllValues|AnyValue):|IfExists$/g, '');
    if (!OPERATORS.includes(bare)) {
      checks.refuse(`${path} has ${show(operator)}, which is not an operator of IAM. ${suggestion(bare, OPERATORS)}`);
    } else if (operator.endsWith('NullIfExists')) {
      checks.refuse(`${path} has ${show(operator)}, and Null takes no IfExists. Use Null.`);
    } else if (isMap(keys)) {
      checkConditionValues(checks, `${path}.${operator}`, keys);
    } else if (!isToken(keys)) {
      checks.refuse(
        `${path}.${operator} (${show(keys)}) must map condition keys to values, like { 'aws:SourceVpc': id }.`,
      );
    }
  }
  return conditions;
}

const resourceArn = arnOf({
  pattern: /^(\*|arn:.+)$/,
  expected: 'an ARN or "*"',
  mistakes: [
    [/^arn:[^:]*:s3::?[\w.-]+(\/[^:]*)?$/, 'lacks a colon. That of a bucket is like arn:PARTITION:s3:::BUCKET.'],
    [/^arn:[^:]*:s3:[\w-]+::/, 'has a region, which IAM refuses for a bucket. Write arn:PARTITION:s3:::BUCKET.'],
    [
      /^arn:[^:]*:iam:[\w-]+:/,
      'has a region, or lacks a colon. That of IAM is like arn:PARTITION:iam::ACCOUNT:role/NAME.',
    ],
  ],
});

const actionList = stringList(
  text({ pattern: /^(\*|[\w-]+:[\w*?]+)$/, expected: 'an action such as s3:GetObject', trustTokens: true }),
  { min: 1 },
);

const resourceList = stringList(resourceArn, { min: 1 });

export const STATEMENT_FIELDS: Fields<PolicyStatement> = {
  actions: actionList,
  notActions: actionList,
  resources: resourceList,
  notResources: resourceList,
  effect: choice(['Allow', 'Deny']),
  conditions: refined(rawData, checkConditions),
  sid: text({ pattern: /^[A-Za-z0-9]+$/, expected: 'letters and digits', maxLength: 128 }),
};

/** Reads a statement that must have exactly one key of each pair. */
export function withOneOfEach<T>(read: Reader<T>, pairs: [keyof T & string, keyof T & string][]): Reader<T> {
  return (value, path, checks) => {
    const statement = read(value, path, checks);
    for (const [key, opposite] of statement ? pairs : []) {
      const count = [key, opposite].filter((each) => ((value as T)[each] ?? undefined) !== undefined).length;
      checks.require(count > 0, () => `${path}.${key} is required. State it, or ${opposite}.`);
      checks.require(count < 2, () => `${path} has both ${key} and ${opposite}, which IAM refuses. Keep one.`);
    }
    return statement;
  };
}

export const policyStatement = withOneOfEach(struct(STATEMENT_FIELDS), [
  ['actions', 'notActions'],
  ['resources', 'notResources'],
]);

/** A statement as IAM spells it. */
export function statementJson(statement: PolicyStatement): object {
  return {
    Sid: statement.sid,
    Effect: statement.effect ?? 'Allow',
    Action: statement.actions,
    NotAction: statement.notActions,
    Resource: statement.resources,
    NotResource: statement.notResources,
    Condition: statement.conditions,
  };
}

/** A policy document from statements in IAM's spelling, which may be deferred. */
export function policyJson(statements: unknown): string {
  return json({ Version: '2012-10-17', Statement: statements });
}

/** The least that statements can count against IAM's limits, which ignore white space. */
export function policySize(statements: PolicyStatement[]): number {
  const literalPart = mapLeaves(statements.map(statementJson), (leaf) =>
    isToken(leaf) ? withoutTokens(typeof leaf === 'string' ? leaf : '') : leaf,
  );
  return JSON.stringify({ Version: '2012-10-17', Statement: literalPart }).replace(/\s/g, '').length;
}

/** A trust statement for an AWS service. */
export function trustService(service: string, actions = ['sts:AssumeRole'], conditions?: object): object {
  return { Effect: 'Allow', Principal: { Service: service }, Action: actions, Condition: conditions };
}

export function checkInlinePolicy(checks: Checks, statements: PolicyStatement[] = []): void {
  checkInlineSize(checks, ['statements'], policySize(statements));
  warnOfIdleActions(checks, 'statements', statements);
  warnOfPlacedBuckets(checks, 'statements', statements);
  checkSids(checks, 'statements', statements);
}

export function checkInlineSize(checks: Checks, props: string[], size: number): void {
  checks.require(
    size <= INLINE_POLICY_LIMIT,
    () =>
      `${props.join(' and ')} ${props.join() === 'policyJson' ? 'comes' : 'come'} to ${size} characters, over IAM's limit of ${INLINE_POLICY_LIMIT}. Move some to managed policies.`,
  );
}

export function checkSids(checks: Checks, subject: string, statements: PolicyStatement[]): void {
  const sids = statements.flatMap(({ sid }) => sid ?? []);
  const repeated = sids.find((sid, index) => sids.indexOf(sid) !== index);
  if (repeated) {
    checks.refuse(`${subject} have the sid ${show(repeated)} twice, which IAM refuses. Rename one.`);
  }
}
