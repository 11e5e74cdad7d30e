// Source: the Amazon EKS user guide, "Prepare credentials for hybrid nodes".
import type { RolesanywhereProfile } from '@cdktf/provider-aws/lib/rolesanywhere-profile';
import type { RolesanywhereTrustAnchor } from '@cdktf/provider-aws/lib/rolesanywhere-trust-anchor';
import type { Construct } from 'constructs';
import { isKnownAtPlan } from '../context/live-cluster';
import { plainKind } from '../core/arn-kinds';
import { arnOf } from '../core/arns';
import type { Aws, Tags } from '../core/aws';
import { source } from '../core/expression';
import { equal, replaced } from '../core/logic';
import { derivedName } from '../core/names';
import { type Reader, refined, struct, text } from '../core/readers';
import { trustService } from '../iam/policy';
import type { IRole } from '../iam/role';

/** The authority that signs the nodes' certificates. State exactly one. */
export interface RolesAnywhereOptions {
  /**
   * The certificate of your own authority, in PEM.
   * @default - another of these
   */
  readonly certificate?: string;

  /**
   * The ARN of an authority of AWS Private CA.
   * @default - another of these
   */
  readonly privateCaArn?: string;

  /**
   * The ARN of a trust anchor made elsewhere.
   * @default - one is made
   */
  readonly trustAnchorArn?: string;
}

export const STRANDED =
  'running nodes would get no new credentials. Restore it, declare a second HybridNodeRole, and delete this one once the nodes have moved there.';

const pem = text({
  pattern: /^\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----\s*)+$/,
  expected: 'a certificate in PEM, from -----BEGIN CERTIFICATE-----',
  maxLength: 8000,
  clean: (input) => `${input.trim().replace(/[ \t]*\r?\n[ \t]*/g, '\n')}\n`,
  trustTokens: true,
});

/** A message about a key would quote a part of it. */
const certificate: Reader<string> = (value, path, checks) =>
  typeof value === 'string' && value.includes('PRIVATE KEY-----')
    ? checks.refuse(`${path} holds a private key. Give only the authority's certificate.`)
    : pem(value, path, checks);

const SOURCES = {
  certificate,
  privateCaArn: arnOf({ ...plainKind('acm-pca', 'certificate-authority/'), within: ['region'] }),
  trustAnchorArn: arnOf({ ...plainKind('rolesanywhere', 'trust-anchor/'), within: ['region', 'account'] }),
};

export const rolesAnywhere = refined(struct<RolesAnywhereOptions>(SOURCES), (options, path, checks) =>
  Object.keys(options).length === 1
    ? options
    : checks.refuse(`${path} must have exactly one of ${Object.keys(SOURCES).join(', ')}.`),
);

/** What must stay as it is, besides what our own trust anchor holds. A plan cannot compare what only the apply knows. */
export function keptSourceOf(scope: Construct, options: RolesAnywhereOptions = {}): string {
  const { trustAnchorArn } = options;
  return trustAnchorArn && isKnownAtPlan(scope, trustAnchorArn) ? trustAnchorArn : Object.keys(options).join();
}

/** The stated trust anchor, or a new one. Nodes name it by its ARN, so it is never replaced. */
export function trustAnchorArnOf(scope: Construct, aws: Aws, options: RolesAnywhereOptions, tags?: Tags): string {
  if (options.trustAnchorArn) {
    return options.trustAnchorArn;
  }
  const { certificate: x509CertificateData, privateCaArn: acmPcaArn } = options;
  const sourceType = acmPcaArn ? 'AWS_ACM_PCA' : 'CERTIFICATE_BUNDLE';
  const anchor = aws.resource<typeof RolesanywhereTrustAnchor>(scope, 'TrustAnchor', 'aws_rolesanywhere_trust_anchor', {
    name: derivedName(scope, 60),
    enabled: true,
    source: { sourceType, sourceData: { x509CertificateData, acmPcaArn } },
    tags,
  });
  const harm =
    'the AWS provider would replace the trust anchor, which running nodes name. Change it with `aws rolesanywhere update-trust-anchor` first, and then here.';
  if (acmPcaArn) {
    anchor.keep(
      'source[0].source_data[0].acm_pca_arn',
      (was, now) => `rolesAnywhere.privateCaArn ("${now}") was "${was}", and ${harm}`,
    );
  } else if (x509CertificateData) {
    // As `keep`, but white space does not count: AWS need not give back the lines as they were sent.
    const path = 'source[0].source_data[0].x509_certificate_data';
    const [was, now] = [source(`self.${path}`).text, x509CertificateData].map((each) => replaced(each, /\s/, ''));
    anchor.ignoreChanges(path);
    anchor.ensure(equal(was, now), `rolesAnywhere.certificate is not the trust anchor's, and ${harm}`);
  }
  return anchor.text('arn');
}

/** A session's name becomes the node's, so it must be the certificate's, or one node could pose as another. */
export function trustCertificates(trustAnchorArn: string): object[] {
  const principal = 'rolesanywhere.amazonaws.com';
  const fromAnchor = { ArnEquals: { 'aws:SourceArn': trustAnchorArn } };
  const asItself = { StringEquals: { 'sts:RoleSessionName': '${aws:PrincipalTag/x509Subject/CN}' } };
  return [
    trustService(principal, ['sts:TagSession', 'sts:SetSourceIdentity'], fromAnchor),
    trustService(principal, ['sts:AssumeRole'], { ...fromAnchor, ...asItself }),
  ];
}

/** Returns the profile's ARN. */
export function createProfile(scope: Construct, aws: Aws, role: IRole, tags?: Tags): string {
  const config = {
    name: derivedName(scope, 60),
    enabled: true,
    roleArns: [role.arn],
    acceptRoleSessionName: true,
    tags,
  };
  return aws.resource<typeof RolesanywhereProfile>(scope, 'Profile', 'aws_rolesanywhere_profile', config).text('arn');
}
