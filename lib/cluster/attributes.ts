import type { DataAwsEksCluster } from '@cdktf/provider-aws/lib/data-aws-eks-cluster';
import type { DataAwsIamOpenidConnectProvider } from '@cdktf/provider-aws/lib/data-aws-iam-openid-connect-provider';
import type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import type { IamOpenidConnectProvider } from '@cdktf/provider-aws/lib/iam-openid-connect-provider';
import type { ClusterFacts } from '../context/facts';
import type { Aws } from '../core/aws';
import { show } from '../core/checks';
import { choose, equal, replaced } from '../core/logic';
import { refined, text } from '../core/readers';
import type { Resource } from '../core/resource';

type Attributes = Pick<
  ClusterFacts,
  'endpoint' | 'certificateAuthority' | 'serviceCidr' | 'securityGroupId' | 'vpcId' | 'ipFamily'
>;

type AnyCluster = Resource<typeof EksCluster | typeof DataAwsEksCluster>;

export const ISSUER_URL = 'identity[0].oidc[0].issuer';

/** The API server's URL. `aws eks describe-cluster` prints the issuer's beside it. */
export const apiEndpoint = refined(
  text({ pattern: /^https:\/\/[\w.:[\]/-]+$/, expected: 'an https:// URL', maxLength: 512, trustTokens: true }),
  (url, path, checks) =>
    /^https:\/\/oidc[.-]eks\.[^/]+\/id\//i.test(url)
      ? checks.refuse(
          `${path} (${show(url)}) is the cluster's OIDC issuer. Use cluster.endpoint of \`aws eks describe-cluster\`.`,
        )
      : url,
);

/** What the resource and the data source `aws_eks_cluster` both tell. */
export function attributesOf(
  cluster: AnyCluster,
  ipFamily = cluster.text('kubernetes_network_config[0].ip_family'),
): Attributes {
  const serviceCidr = (family: 'ipv4' | 'ipv6'): string =>
    cluster.text(`kubernetes_network_config[0].service_${family}_cidr`);
  return {
    endpoint: cluster.text('endpoint'),
    certificateAuthority: cluster.text('certificate_authority[0].data'),
    serviceCidr: choose(equal(ipFamily, 'ipv6'), serviceCidr('ipv6'), serviceCidr('ipv4')),
    securityGroupId: cluster.text('vpc_config[0].cluster_security_group_id'),
    vpcId: cluster.text('vpc_config[0].vpc_id'),
    ipFamily,
  };
}

/** The ARN is built, not read from `provider`, which exists only if something uses IRSA. */
export function oidcOf(
  aws: Aws,
  cluster: AnyCluster,
  provider?: Resource<typeof IamOpenidConnectProvider | typeof DataAwsIamOpenidConnectProvider>,
): ClusterFacts['oidc'] {
  const issuerHostAndPath = replaced(cluster.text(ISSUER_URL), /^https:\/\//, '');
  return {
    provider,
    arnOnceCreated: provider?.text('arn'),
    issuerHostAndPath,
    providerArn: aws.arn('iam', `oidc-provider/${issuerHostAndPath}`, { region: '' }),
  };
}
