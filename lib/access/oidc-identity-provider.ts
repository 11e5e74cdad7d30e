// Source: the AssociateIdentityProviderConfig reference, and the Amazon EKS user guide on external OIDC providers.
import type { EksIdentityProviderConfig } from '@cdktf/provider-aws/lib/eks-identity-provider-config';
import type { Construct } from 'constructs';
import type { ICluster } from '../context/cluster';
import { clusterProp, contextOf } from '../context/cluster-base';
import { eksName, tags } from '../core/aws-readers';
import { Checks, show } from '../core/checks';
import { COMPONENT_FIELDS, Component, type ComponentProps } from '../core/component';
import { nonEmpty } from '../core/data';
import { matches, not } from '../core/logic';
import { derivedName } from '../core/names';
import { type Reader, mapOf, readProps, refined, required, scalar, struct, text } from '../core/readers';

/** Props of `OidcIdentityProvider`. */
export interface OidcIdentityProviderProps extends ComponentProps {
  /** The cluster to sign in to. */
  readonly cluster: ICluster;

  /** The tokens' `iss` claim, exactly. EKS must reach it over the internet. */
  readonly issuerUrl: string;

  /** The tokens' audience. */
  readonly clientId: string;

  /**
   * The configuration's name in EKS.
   * @default - derived from the construct's path
   */
  readonly name?: string;

  /**
   * The claim that holds the user's name.
   * @default 'sub'
   */
  readonly usernameClaim?: string;

  /**
   * Put before every user's name. `-` means nothing.
   * @default - the issuer's URL and `#`, but nothing for the claim `email`
   */
  readonly usernamePrefix?: string;

  /**
   * The claim that holds the user's groups.
   * @default - users have no groups
   */
  readonly groupsClaim?: string;

  /**
   * Put before every group's name, such as `oidc:`.
   * @default - nothing
   */
  readonly groupsPrefix?: string;

  /**
   * Claims that a token must have, with their values.
   * @default - none
   */
  readonly requiredClaims?: Record<string, string>;

  /**
   * Tags on top of the cluster's.
   * @default - none
   */
  readonly tags?: Record<string, string>;
}

function without(reader: Reader<string>, pattern: RegExp, problem: string): Reader<string> {
  return refined(reader, (value, path, checks) => {
    checks.require(not(matches(value, pattern)), () => `${path} (${show(value)}) ${problem}`);
    return value;
  });
}

const prefix = without(
  text(),
  /^system:/,
  'starts with "system:", which Kubernetes reserves. Use one such as "oidc:".',
);

const PROPS = struct<OidcIdentityProviderProps>({
  ...COMPONENT_FIELDS,
  cluster: clusterProp,
  issuerUrl: required(
    without(
      text({ pattern: /^https:\/\/[^\s/?#][^\s?#]*$/, expected: 'an https:// URL with no query' }),
      /\/\.well-known\/openid-configuration\/?$/,
      'is the discovery document. Use the "issuer" that it states.',
    ),
  ),
  clientId: required(text()),
  name: eksName,
  usernameClaim: text(),
  usernamePrefix: prefix,
  groupsClaim: text(),
  groupsPrefix: prefix,
  requiredClaims: mapOf(text({ maxLength: 63 }), refined(scalar, text({ maxLength: 253 }))),
  tags,
});

/** Lets users sign in to Kubernetes with the tokens of an OpenID Connect provider. RBAC decides what they may do. */
export class OidcIdentityProvider extends Component {
  /** The provider's own object, for settings that have no prop here. */
  public readonly resource: EksIdentityProviderConfig;

  public constructor(scope: Construct, id: string, props: OidcIdentityProviderProps) {
    super(scope, id, props);
    const checks = new Checks(this);
    const options = readProps(checks, PROPS, props);
    const { issuerUrl, clientId, usernameClaim, usernamePrefix, groupsClaim, groupsPrefix } = options;
    const context = contextOf(options.cluster, this);
    context.state.claim(
      checks,
      'OIDC identity provider',
      (holder) => `cluster already has the identity provider ${holder}, and EKS allows one. Keep one of them.`,
    );
    if (groupsPrefix && !props.groupsClaim) {
      checks.refuse(`groupsPrefix (${show(groupsPrefix)}) has no effect without groupsClaim. Name that claim.`);
    } else if (groupsClaim && !groupsPrefix) {
      checks.warn(
        `groupsClaim (${show(groupsClaim)}) has no groupsPrefix, so whoever can name a group at the provider can join any group of Kubernetes. Add one, such as "oidc:".`,
      );
    }
    checks.done();

    this.resource = context.aws.resource<typeof EksIdentityProviderConfig>(
      this,
      'Resource',
      'aws_eks_identity_provider_config',
      {
        clusterName: context.facts.nameOnceCreated,
        oidc: {
          identityProviderConfigName: options.name ?? derivedName(this, 60),
          ...{ issuerUrl, clientId, usernameClaim, usernamePrefix, groupsClaim, groupsPrefix },
          requiredClaims: nonEmpty(options.requiredClaims ?? {}),
        },
        tags: options.tags,
      },
      { checks, dependsOn: this._after },
    ).element;
  }
}
