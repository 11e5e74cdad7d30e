// Where a construct's resources go, and how much of that synth can tell.
import type { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { type DataMap, isList } from './data';
import { shared, sharedIfAny } from './shared';
import { known } from './tokens';

/** An account and region as one stack sees them. Read `providerConstruct` and what is stated at synth. */
export interface Place {
  readonly stack: TerraformStack;
  /** One object for each cluster or network, the same in every stack that uses it. */
  readonly settings: { readonly provider?: { readonly alias?: string }; readonly tags?: Record<string, string> };
  readonly partition: string;
  readonly region: string;
  readonly account: string;
  readonly providerConstruct: AwsProvider | undefined;
  readonly statedRegion: string | undefined;
}

/** Source: `partitions.json` of the AWS SDKs. */
const PARTITIONS = {
  aws: /^(us|eu|ap|sa|ca|me|af|il|mx)-\w+-\d+$/,
  'aws-cn': /^cn-\w+-\d+$/,
  'aws-us-gov': /^us-gov-\w+-\d+$/,
  'aws-eusc': /^eusc-de-\w+-\d+$/,
  'aws-iso': /^us-iso-\w+-\d+$/,
  'aws-iso-b': /^us-isob-\w+-\d+$/,
  'aws-iso-e': /^eu-isoe-\w+-\d+$/,
  'aws-iso-f': /^us-isof-\w+-\d+$/,
};

/** A setting of the provider, if it is plain text. A hand-written `${...}` there is Terraform's syntax. */
export function plainText(setting: unknown): string | undefined {
  return typeof setting === 'string' && !setting.includes('${') ? known(setting) : undefined;
}

export function statedPartition({ statedRegion = '' }: Place): string | undefined {
  return Object.entries(PARTITIONS).find(([, regions]) => regions.test(statedRegion))?.[0];
}

/** The account, if the provider allows only one or assumes a role in it. */
export function statedAccount({ providerConstruct: provider }: Place): string | undefined {
  const allowed = provider?.allowedAccountIds;
  const roles = provider?.assumeRole ?? provider?.assumeRoleWithWebIdentity;
  const role = isList(roles) ? (roles.at(-1) as { roleArn?: string } | undefined) : undefined;
  return (
    (isList(allowed) && allowed.length === 1 ? plainText(allowed[0]) : undefined) ??
    plainText(role?.roleArn)?.split(':')[4]
  );
}

/** The provider's `defaultTags`: a map, a token or nothing. */
export function defaultTagsOf({ providerConstruct }: Place): unknown {
  const blocks = providerConstruct?.defaultTags;
  return isList(blocks) ? (blocks[0] as DataMap | undefined)?.tags : undefined;
}

const PLACE = 'place';

function placesIn(stack: TerraformStack): Map<string | undefined, Place> {
  return shared(stack, 'places', () => new Map());
}

/** Records that what is under a construct goes to a place. */
export function notePlace(scope: IConstruct, place: Place): void {
  shared(scope, PLACE, () => place);
  placesIn(place.stack).getOrInsert(place.settings.provider?.alias, place);
}

/** A construct's place or, if it has no AWS resource of its own, each that its stack has. Call it at synth. */
export function placesOf(scope: IConstruct): Place[] {
  const all = [...placesIn(TerraformStack.of(scope)).values()];
  const own = all.length > 1 && scope.node.findAll().find((each) => sharedIfAny(each, PLACE));
  return own ? [sharedIfAny(own, PLACE) as Place] : all;
}
