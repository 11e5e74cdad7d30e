// Sources: provider/aws/aws.go of kubernetes-sigs/external-dns, and pkg/issuer/acme/dns/route53 of cert-manager.
import { required } from '../../core/readers';
import { allow, grantReader } from './grant';
import { HOSTED_ZONES } from './targets';

/** The zones of Route 53 that a program may change. */
export interface HostedZoneAccess {
  /** The zones' ids, or `*` for all of the account. */
  readonly hostedZoneIds: string[];
}

const FIELDS = { hostedZoneIds: required(HOSTED_ZONES.read) };

export const externalDns = grantReader<HostedZoneAccess>(FIELDS, ({ hostedZoneIds }, { aws }) => [
  allow('route53', 'ChangeResourceRecordSets', HOSTED_ZONES.arns(aws, hostedZoneIds)),
  // It reads every zone that its filters let through, and changes none if one read fails.
  allow('route53', 'ListResourceRecordSets ListTagsForResources', HOSTED_ZONES.arns(aws, ['*'])),
  allow('route53', 'ListHostedZones', ['*']),
]);

export const certManager = grantReader<HostedZoneAccess>(FIELDS, ({ hostedZoneIds }, { aws }) => [
  // Of any name, since a challenge may follow a CNAME.
  allow('route53', 'ChangeResourceRecordSets', HOSTED_ZONES.arns(aws, hostedZoneIds), {
    'ForAllValues:StringEquals': { 'route53:ChangeResourceRecordSetsRecordTypes': ['TXT'] },
  }),
  allow('route53', 'GetChange', [aws.arn('route53', 'change/*', { region: '', account: '' })]),
  allow('route53', 'ListHostedZonesByName', ['*']),
]);
