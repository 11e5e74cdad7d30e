// What permissions apply to, by name or by ARN. Sources: the Service Authorization Reference for the ARNs, and each
// service's API reference for the names.
import { ARN_KINDS } from '../../core/arn-kinds';
import { arnOf } from '../../core/arns';
import type { Aws } from '../../core/aws';
import { hcl, source } from '../../core/expression';
import { choose, matches, replaced } from '../../core/logic';
import { type Reader, stringList, text } from '../../core/readers';
import { isToken } from '../../core/tokens';

interface Kind {
  readonly service: string;
  /** What the last field of its ARN has before the name. */
  readonly prefix: string;
  /** The characters of a name, wildcards included, as a pattern. */
  readonly name: string;
  /** Completes "must be ...". */
  readonly expected: string;
  /** Whether its ARN has no region or account. */
  readonly isGlobal?: boolean;
  /** What a name or ARN may come with that a policy must not have. */
  readonly surplus?: RegExp;
  /** What the service adds to a name. */
  readonly suffix?: string;
  readonly clean?: (name: string) => string;
  readonly url?: UrlForm;
}

/** The URL that a resource gives as its id. Each part is what is left when the matches of its pattern are removed. */
interface UrlForm {
  /** What comes before the name. */
  readonly head: RegExp;
  readonly region: RegExp;
  readonly account: RegExp;
}

/** The end of an ARN that needs no suffix. */
const HAS_SUFFIX = /-[A-Za-z\d?]{6}$|\*$/;

/** A list of things of one kind. */
export interface Targets {
  readonly read: Reader<string[]>;
  /** Their ARNs, each followed by `below`. A name is taken to be in the provider's account and region. */
  arns(aws: Aws, items: string[] | undefined, below?: string): string[] | undefined;
}

/** Converts each item of a list, which may be a token. */
function mapped(list: string[], convert: (item: string) => string): string[] {
  return isToken(list) ? hcl`[for target in ${list} : ${convert(source('target').text)}]`.list : list.map(convert);
}

function targetsOf(kind: Kind): Targets {
  const { service, prefix, name, isGlobal, surplus, suffix = '', url, clean = (typed) => typed } = kind;
  const place = isGlobal ? { region: '', account: '' } : undefined;
  const bare = (item: string): string => (surplus ? replaced(item, surplus, '') : item);
  const item: Reader<string> = (value, path, checks) => {
    const expected = `${kind.expected}, or its ARN`;
    const read =
      typeof value === 'string' && value.trimStart().startsWith('arn:')
        ? arnOf({
            pattern: new RegExp(
              `^arn:aws[a-z-]*:${service}:${isGlobal ? ':' : '[^:]+:[^:]+'}:${prefix}${name}(:\\*)?$`,
            ),
            expected,
          })
        : text({
            // The address of a registry would pass for the name of a repository.
            pattern: new RegExp(`^(?!\\d{12}\\.dkr)${name}$`),
            expected,
            trustTokens: true,
            clean: (typed) => clean(bare(typed.trim())),
          });
    return read(value, path, checks);
  };
  const toArn = (aws: Aws, value: string): string => {
    const whole = suffix ? choose(matches(value, HAS_SUFFIX), value, value + suffix) : value;
    const arn = choose(matches(value, /^arn:/), whole, aws.arn(service, prefix + value + suffix, place));
    if (!url) {
      return arn;
    }
    const [named, region, account] = [url.head, url.region, url.account].map((rest) => replaced(value, rest, ''));
    return choose(matches(value, url.head), aws.arn(service, prefix + named, { region, account }), arn);
  };
  return {
    read: stringList(item, { min: 1 }),
    arns: (aws, items, below = '') => items && mapped(items, (value) => toArn(aws, bare(value)) + below),
  };
}

export const HOSTED_ZONES = targetsOf({
  service: 'route53',
  prefix: 'hostedzone/',
  name: '(Z[A-Z0-9]{1,31}|\\*)',
  expected: 'the id of a hosted zone, such as Z0123456789ABCDEFGHIJ',
  isGlobal: true,
  surplus: /^\/?hostedzone\//,
  clean: (id) => id.toUpperCase(),
});

export const BUCKETS = targetsOf({
  service: 's3',
  prefix: '',
  name: '[\\w.*?-]{1,255}',
  expected: "a bucket's name with no path",
  isGlobal: true,
  surplus: /^s3:\/\/|\/$/,
});

export const SECRETS = targetsOf({
  service: 'secretsmanager',
  prefix: 'secret:',
  name: '[\\w/+=.@!*?-]+',
  expected: "a secret's name, such as prod/*",
  suffix: '-??????',
});

export const PARAMETERS = targetsOf({
  service: 'ssm',
  prefix: 'parameter/',
  name: '[\\w/.*?-]*[\\w.*?-]',
  expected: "a parameter's name, such as /prod/*",
  surplus: /^\//,
});

export const QUEUES = targetsOf({
  service: 'sqs',
  prefix: '',
  name: '[\\w.*?-]+',
  expected: "a queue's name",
  url: { head: /^https:\/\/sqs\.[^/]+\/\d+\//, region: /^https:\/\/sqs\.|\..*$/, account: /^https:\/\/[^/]+\/|\/.*$/ },
});

export const STREAMS = targetsOf({
  service: 'kinesis',
  prefix: 'stream/',
  name: '[\\w.*?-]+',
  expected: "a data stream's name",
});

export const DELIVERY_STREAMS = targetsOf({
  service: 'firehose',
  prefix: 'deliverystream/',
  name: '[\\w.*?-]+',
  expected: "a Firehose stream's name",
});

export const TABLES = targetsOf({
  service: 'dynamodb',
  prefix: 'table/',
  name: '[\\w.*?-]+',
  expected: "a table's name",
});

export const LOG_GROUPS = targetsOf({
  service: 'logs',
  prefix: 'log-group:',
  name: '[\\w/.#*?-]+',
  expected: "a log group's name, such as /eks/prod/*",
  surplus: /:\*$/,
});

export const WORKSPACES = targetsOf({
  service: 'aps',
  prefix: 'workspace/',
  name: '(ws-[\\w*?-]+|\\*)',
  expected: 'the id of a Prometheus workspace, which starts with ws-',
});

export const REPOSITORIES = targetsOf({
  service: 'ecr',
  prefix: 'repository/',
  name: '[a-z0-9_./*?-]+',
  expected: "a repository's name with no registry or tag, such as team/app",
  url: { head: /^\d{12}\.dkr\.ecr\.[^/]+\//, region: /^\d+\.dkr\.ecr\.|\..*$/, account: /\..*$/ },
});

/** Keys of any region, as a bucket or a secret may be in another. */
export const keyArns = stringList(arnOf({ ...ARN_KINDS['kms key/'], within: [] }), { min: 1 });
