// Where EKS keeps its images. Source: the Amazon EKS user guide, "Amazon container image registries", and for the
// newest and the isolated regions eksctl, as of August 2026.
import type { Aws } from '../../core/aws';
import { words } from '../../core/data';
import type { Condition } from '../../core/expression';
import { choose, lookUp, oneOf } from '../../core/logic';

const FIRST_ACCOUNT = '602401143452';
const FIRST_REGIONS = `ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2 ca-central-1
  eu-central-1 eu-north-1 eu-west-1 eu-west-2 eu-west-3 sa-east-1 us-east-1 us-east-2 us-west-1 us-west-2`;

const LATER_ACCOUNTS: Record<string, string> = {
  'af-south-1': '877085696533',
  'ap-east-1': '800184023465',
  'ap-east-2': '533267051163',
  'ap-south-2': '900889452093',
  'ap-southeast-3': '296578399912',
  'ap-southeast-4': '491585149902',
  'ap-southeast-5': '151610086707',
  'ap-southeast-6': '333609536671',
  'ap-southeast-7': '121268973566',
  'ca-west-1': '761377655185',
  'cn-north-1': '918309763551',
  'cn-northwest-1': '961992271922',
  'eu-central-2': '900612956339',
  'eu-isoe-west-1': '249663109785',
  'eu-south-1': '590381155156',
  'eu-south-2': '455263428931',
  'il-central-1': '066635153087',
  'me-central-1': '759879836304',
  'me-south-1': '558608220178',
  'mx-central-1': '730335286997',
  'us-gov-east-1': '151742754352',
  'us-gov-west-1': '013241004608',
  'us-iso-east-1': '725322719131',
  'us-iso-west-1': '608367168043',
  'us-isob-east-1': '187977181151',
  'us-isob-west-1': '321162350305',
  'us-isof-east-1': '171035529773',
  'us-isof-south-1': '676585237158',
};

/** The one that AWS's charts name. */
const DEFAULT_REGISTRY = `${FIRST_ACCOUNT}.dkr.ecr.us-west-2.amazonaws.com`;

export function hasKnownRegistry(region: string): Condition {
  return oneOf(region, [...words(FIRST_REGIONS), ...Object.keys(LATER_ACCOUNTS)]);
}

/** EKS's registry in the nodes' region, which a closed network reaches through its ECR endpoints. Call it at synth. */
export function eksRegistry(aws: Aws): string {
  const region = aws.statedRegion ?? aws.region;
  const own = `${lookUp(LATER_ACCOUNTS, region, FIRST_ACCOUNT)}.dkr.ecr.${region}.${aws.dnsSuffix}`;
  return choose(hasKnownRegistry(region), own, DEFAULT_REGISTRY);
}
