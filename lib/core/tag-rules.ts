// Each service has its own rules for tags. EC2 takes any character, so it is held only to what all of them share.
import { show, validate } from './checks';
import { type DataMap, isMap } from './data';
import { hcl } from './expression';
import { matches, or } from './logic';
import { type Made, ownerOf, warnOf } from './made';
import { defaultTagsOf, plainText } from './place';
import { shared } from './shared';
import { isToken, withoutTokens } from './tokens';
import { variablesIn } from './variables';

export const MOST_TAGS = 50;
export const LONGEST_TAG_KEY = 128;
export const LONGEST_TAG_VALUE = 256;

interface Service {
  readonly name: string;
  readonly types: RegExp;
  /** Must mean the same in RE2. */
  readonly characters?: RegExp;
  /** Completes "takes only ...". */
  readonly allowed?: string;
  /** Its guide names the characters, but its API model does not. */
  readonly isUnsure?: boolean;
  readonly ignoresCase?: boolean;
  readonly needsValue?: boolean;
}

const PLAIN = { characters: /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u, allowed: 'letters, digits, spaces and any of _.:/=+-@' };

/** Sources: `TagKey` and `TagValue` in each service's API model, and its guide's page on tagging. The first match counts. */
const SERVICES: readonly Service[] = [
  { name: 'IAM', types: /^aws_iam_role$/, ...PLAIN, ignoresCase: true },
  { name: 'IAM', types: /^aws_iam_/, ...PLAIN },
  { name: 'CloudWatch Logs', types: /^aws_cloudwatch_log_/, ...PLAIN },
  { name: 'SQS', types: /^aws_sqs_/, ...PLAIN },
  { name: 'EKS', types: /^aws_eks_/, ...PLAIN, isUnsure: true },
  { name: 'EventBridge', types: /^aws_cloudwatch_event_/, ...PLAIN, isUnsure: true },
  { name: 'EventBridge Scheduler', types: /^aws_scheduler_/, ...PLAIN, isUnsure: true, needsValue: true },
  { name: 'CloudWatch', types: /^aws_cloudwatch_/, ...PLAIN, isUnsure: true },
  { name: 'SNS', types: /^aws_sns_/, ...PLAIN, isUnsure: true },
  { name: 'KMS', types: /^aws_kms_/, ...PLAIN, isUnsure: true },
  {
    name: 'Auto Scaling',
    types: /^aws_autoscaling_/,
    characters: /^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$/,
    allowed: 'printable characters',
  },
  { name: 'EC2', types: /^aws_/ },
];

const servicesByType = new Map<string, Service>();

interface Tag {
  readonly key: string;
  readonly value: string;
  /** Where the user wrote it. */
  readonly prop: string;
}

interface Problem {
  readonly message: string;
  readonly isUnsure?: boolean;
}

/** Holds a resource's tags, with the provider's `defaultTags`, to the rules of its service. */
export function checkTags(made: Made): void {
  const { resource, config } = made;
  const takesDefaults = 'tagsAll' in resource.element;
  if (!takesDefaults && config.tag === undefined) {
    return;
  }
  const service = servicesByType.getOrInsertComputed(
    resource.type,
    (type) => SERVICES.find(({ types }) => types.test(type)) as Service,
  );
  // Auto Scaling takes blocks in place of a map, and gets no `defaultTags`.
  const blocks = takesDefaults ? undefined : ([config.tag].flat() as Tag[]);
  const tags = blocks ? Object.fromEntries(blocks.map(({ key, value }) => [key, value])) : (config.tags as DataMap);
  const own = tagsOf(tags, 'tags');
  own.filter(({ value }) => isToken(value)).forEach((tag) => checkAtPlan(made, service, tag));
  const owner = ownerOf(made);
  shared(owner, 'tag rules', () => {
    const rules: (() => string[])[] = [];
    validate(owner, () => [...new Set(rules.flatMap((rule) => rule()))].join('\n'));
    return rules;
  }).push(() => {
    const defaults = takesDefaults ? defaultTags(made).filter(({ key }) => !Object.hasOwn(tags ?? {}, key)) : [];
    const problems = problemsOf(service, [...defaults, ...own]);
    return problems.length > 0 && resource.exists() !== false ? report(made, problems) : [];
  });
}

/** A cluster's tag reaches many constructs, of which only the first tells of it. Returns the refusals. */
function report(made: Made, problems: Problem[]): string[] {
  const owner = ownerOf(made);
  const fresh = problems.filter(({ message }) => shared(made.place.stack, `tags: ${message}`, () => owner) === owner);
  fresh.filter(({ isUnsure }) => isUnsure).forEach(({ message }) => warnOf(made, message));
  return fresh.filter(({ isUnsure }) => !isUnsure).map(({ message }) => message);
}

function tagsOf(tags: unknown, prop: string): Tag[] {
  const entries = Object.entries(isMap(tags) ? tags : {});
  return entries.flatMap(([key, value]) => (typeof value === 'string' ? [{ key, value, prop }] : []));
}

function defaultTags({ place }: Made): Tag[] {
  return tagsOf(defaultTagsOf(place), "the provider's defaultTags")
    .filter(({ key }) => plainText(key) !== undefined)
    .map((tag) => ({ ...tag, value: plainText(tag.value) ?? 'unknown' }));
}

function problemsOf(service: Service, tags: Tag[]): Problem[] {
  const problems = tags.flatMap((tag) => problemOf(service, tag) ?? []);
  if (tags.length > MOST_TAGS) {
    problems.push({
      message: `tags come to ${tags.length} with the cluster's, the provider's defaultTags and those that cdktf-eks adds. ${service.name} takes ${MOST_TAGS}. Remove ${tags.length - MOST_TAGS}.`,
    });
  }
  if (service.ignoresCase) {
    for (const [first, second] of Map.groupBy(tags, ({ key }) => key.toLowerCase()).values()) {
      if (second) {
        problems.push({
          message: `${second.prop} has the key ${show(second.key)} beside ${show(first.key)} in ${first.prop}. They reach an IAM role, where letter case does not tell keys apart. Spell them alike, or rename one.`,
        });
      }
    }
  }
  return problems;
}

function problemOf(service: Service, { key, value, prop }: Tag): Problem | undefined {
  const { name, characters, isUnsure } = service;
  const [keyText, valueText] = [key, value].map(withoutTokens);
  const subject = (): string => `${prop}[${show(key)}] (${show(value)})`;
  if (/^aws:/i.test(key)) {
    return { message: `${subject()} has a key that starts with "aws:", which AWS reserves. Rename it.` };
  }
  if (isLonger(keyText, LONGEST_TAG_KEY) || isLonger(valueText, LONGEST_TAG_VALUE)) {
    return {
      message: `${subject()} is too long: AWS takes ${LONGEST_TAG_KEY} characters in a key and ${LONGEST_TAG_VALUE} in a value. Shorten it.`,
    };
  }
  if (characters && !characters.test(keyText + valueText)) {
    const refused = [...new Set(keyText + valueText)].filter((character) => !characters.test(character));
    return { message: `${subject()} ${reaches(service)} Remove ${show(refused.join(''))}.`, isUnsure };
  }
  return service.needsValue && value === ''
    ? { message: `${subject()} reaches ${name}, whose API asks for a value. Give it one.`, isUnsure }
    : undefined;
}

function reaches({ name, allowed, isUnsure }: Service): string {
  return `reaches ${name}, which ${isUnsure ? 'is documented to take' : 'takes'} only ${allowed}.`;
}

/** AWS counts characters, of which some take two of JavaScript's units. */
export function isLonger(text: string, limit: number): boolean {
  return text.length > limit && [...text].length > limit;
}

function checkAtPlan({ resource }: Made, service: Service, { key, value }: Tag): void {
  const { characters, isUnsure } = service;
  let variables: string | undefined;
  if (characters && !isUnsure) {
    resource.require(() => {
      variables ??= variablesIn(resource.element, value);
      return {
        condition: !variables || or(hcl`(${value} == null)`, matches(value, characters)),
        message: `tags[${show(key)}] (${variables}) ${reaches(service)} Remove the others.`,
      };
    });
  }
}
