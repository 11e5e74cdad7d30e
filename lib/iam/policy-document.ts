// A whole policy in IAM's own JSON, as people save it.
import { type Checks, show } from '../core/checks';
import { json } from '../core/encode';
import { hcl } from '../core/expression';
import { libraries } from '../core/libraries';
import { type Reader, choice, listOf, refined, required, struct, text } from '../core/readers';
import { isToken } from '../core/tokens';
import { STATEMENT_FIELDS, checkSids, withOneOfEach } from './policy';
import { warnOfIdleActions, warnOfPlacedBuckets } from './statement-rules';

interface Statement {
  readonly Sid?: string;
  readonly Effect: string;
  readonly Action?: string[];
  readonly NotAction?: string[];
  readonly Resource?: string[];
  readonly NotResource?: string[];
  readonly Condition?: Record<string, unknown>;
  readonly Principal?: string;
}

interface Document {
  readonly Version?: string;
  readonly Id?: string;
  readonly Statement: Statement[];
}

const BYTE_ORDER_MARK = '\ufeff';

/** IAM takes one item in place of a list. */
function oneOrMore<T>(list: Reader<T[]>): Reader<T[]> {
  return (value, path, checks) => list(Array.isArray(value) ? value : [value], path, checks);
}

const statement = withOneOfEach(
  struct<Statement>({
    // Terraform's policy documents, and the console's, may have an empty one.
    Sid: (value, path, checks) => (value === '' ? undefined : STATEMENT_FIELDS.sid(value, path, checks)),
    Effect: required(choice(['Allow', 'Deny'])),
    Action: oneOrMore(STATEMENT_FIELDS.actions),
    NotAction: oneOrMore(STATEMENT_FIELDS.actions),
    Resource: oneOrMore(STATEMENT_FIELDS.resources),
    NotResource: oneOrMore(STATEMENT_FIELDS.resources),
    Condition: STATEMENT_FIELDS.conditions,
    Principal: (_value, path, checks) =>
      checks.refuse(
        `${path} belongs in a trust policy or a resource's policy. Pass one that says what the role may do.`,
      ),
  }),
  [
    ['Action', 'NotAction'],
    ['Resource', 'NotResource'],
  ],
);

const document = struct<Document>({
  Version: choice(['2012-10-17', '2008-10-17']),
  Id: text(),
  Statement: required(oneOrMore(listOf(statement, { min: 1 }))),
});

/** Reads the text of a policy into the document that IAM gets. What only Terraform can read goes unchecked. */
export const policyDocument = refined(text(), (source, path, checks) => {
  let data: unknown;
  try {
    data = JSON.parse(source.trim());
  } catch (error) {
    return isToken(source)
      ? hcl`trimspace(trimprefix(${source}, ${BYTE_ORDER_MARK}))`.text
      : checks.refuse(`${path} (${show(source)}) is not JSON: ${whyNotJson(source, error as Error)}`);
  }
  refuseRepeatedKey(checks, path, source);
  const read = document(data, path, checks);
  if (read) {
    const statements = read.Statement.map(({ Sid, Action, Resource }) => ({
      sid: Sid,
      actions: Action,
      resources: Resource,
    }));
    checkSids(checks, `The statements of ${path}`, statements);
    warnOfIdleActions(checks, path, statements);
    warnOfPlacedBuckets(checks, path, statements);
  }
  return read && json(read);
});

function whyNotJson(source: string, { message }: Error): string {
  if (source.includes('\0')) {
    return 'it looks like UTF-16. Save the file as UTF-8.';
  }
  return source.includes('{')
    ? `${message.replace(/\s+/g, ' ')}. Mend it there.`
    : "pass the policy's text, such as readFileSync(path, 'utf8'). An ARN goes in managedPolicyArns.";
}

/** `JSON.parse` keeps the last of two, and so could drop a condition. A YAML parser notices them. */
function refuseRepeatedKey(checks: Checks, path: string, source: string): void {
  try {
    libraries.yaml().load(source.replaceAll('\t', ' '));
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark: { line: number } };
    if (reason === 'duplicated mapping key') {
      checks.refuse(`${path} repeats a key on line ${mark.line + 1}, and only one would count. Merge the two.`);
    }
  }
}
