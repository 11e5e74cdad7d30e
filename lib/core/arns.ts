// Every ARN that a prop takes is read here: its form at once, and its partition, region and account at synth, when the
// provider is declared. What only Terraform knows is left to the plan.
import { type Checks, type Rule, show } from './checks';
import { type Condition, hcl } from './expression';
import { equal, matches, not, or } from './logic';
import { type Place, placesOf, statedAccount, statedPartition } from './place';
import { type Reader, refined, text } from './readers';
import { fragmentsOf, isToken } from './tokens';
import { variablesIn } from './variables';

/** What a service takes. Patterns must mean the same in RE2. */
export interface ArnKind {
  readonly pattern: RegExp;
  /** Completes "must be ...". */
  readonly expected: string;
  /** What must be the provider's, besides the partition. */
  readonly within?: readonly ('region' | 'account')[];
  /** ARNs that look right and are not. The text follows the prop and its value. */
  readonly mistakes?: readonly (readonly [RegExp, string])[];
}

/** Each part's position in an ARN, and its value if synth knows it. */
const PARTS = {
  partition: { index: 1, stated: statedPartition },
  region: { index: 3, stated: (place: Place) => place.statedRegion },
  account: { index: 4, stated: statedAccount },
};

type Part = keyof typeof PARTS;

/** A part that names no one place: empty, a wildcard, a policy variable, or `aws` as the account. */
const NAMES_A_PLACE = { partition: /^[\w-]+$/, region: /^[\w-]+$/, account: /^\d+$/ };

const anyText = text({ trustTokens: true, maxLength: 2048, expected: 'an ARN' });

export function arnOf(kind: ArnKind): Reader<string> {
  return refined(anyText, (value, path, checks) => {
    const isLiteral = !isToken(value);
    const broken = isLiteral && formRules(kind, value).find(({ condition }) => !condition);
    if (broken) {
      return checks.refuse(`${path} (${show(value)}) ${broken.message}`);
    }
    let variables: string | undefined;
    checks.requireAtSynth(() => {
      variables ??= isLiteral ? '' : variablesIn(checks.scope, value);
      const rules = [
        ...(variables ? formRules(kind, value).map((rule) => unlessUnset(value, rule)) : []),
        ...(['partition', ...(kind.within ?? [])] as const).flatMap(
          (part) => placeRule(checks, part, value, variables !== '') ?? [],
        ),
      ];
      return rules.map((rule) => ({ ...rule, message: `${path} (${variables || show(value)}) ${rule.message}` }));
    });
    return value;
  });
}

function formRules({ pattern, expected, mistakes = [] }: ArnKind, value: string): Rule[] {
  return [
    ...mistakes.map(([mistake, message]) => ({ condition: not(matches(value, mistake)), message })),
    { condition: matches(value, pattern), message: `must be ${expected}.` },
  ];
}

/** A variable that is null or empty leaves its argument out, which is for the provider to judge. */
function unlessUnset(value: string, { condition, message }: Rule): Rule {
  return { condition: or(hcl`try(length(${value}) == 0, true)`, condition), message };
}

/** That a part of an ARN is the provider's. Absent if it is, or if only a resource gives it. Call it at synth. */
export function placeRule(checks: Checks, part: Part, value: string, holdsVariable: boolean): Rule | undefined {
  const { index, stated } = PARTS[part];
  const [head] = fragmentsOf(value);
  // The parts before the first token are known.
  const written = typeof head === 'string' ? head.split(':').slice(0, -1)[index] : undefined;
  if (written === undefined ? !holdsVariable : !NAMES_A_PLACE[part].test(written)) {
    return undefined;
  }
  const actual = written ?? hcl`try(split(":", ${value})[${index}], "")`.text;
  const wanted = placesOf(checks.scope).map((place) => stated(place) ?? place[part]);
  const fits: Condition = or(not(matches(actual, NAMES_A_PLACE[part])), ...wanted.map((each) => equal(actual, each)));
  if (fits === true || wanted.length === 0) {
    return undefined;
  }
  return {
    condition: fits,
    message: `is in ${written ? `the ${part} ${written}` : `another ${part}`}, and must be in the provider's, ${[...new Set(wanted)].join(' or ')}. Use an ARN from there.`,
  };
}
