import { ACCESS_OPERATIONS } from './eks-access';
import { ADDON_OPERATIONS } from './eks-addons';
import { CAPABILITY_OPERATIONS } from './eks-capabilities';
import { CLUSTER_OPERATIONS } from './eks-clusters';
import { COMPUTE_OPERATIONS } from './eks-compute';
import { IDENTITY_PROVIDER_OPERATIONS } from './eks-identity-providers';
import { LIST_OPERATIONS } from './eks-lists';
import type { Region } from './model';
import { AwsError, type Call, jsonReply, type Reply } from './protocol';

export const EKS_OPERATIONS = {
  ...CLUSTER_OPERATIONS,
  ...ACCESS_OPERATIONS,
  ...ADDON_OPERATIONS,
  ...COMPUTE_OPERATIONS,
  ...CAPABILITY_OPERATIONS,
  ...IDENTITY_PROVIDER_OPERATIONS,
  ...LIST_OPERATIONS,
};

const ROUTES = Object.values(EKS_OPERATIONS).map(([route, handle]) => ({
  pattern: new RegExp(`^${route.replace(/{(\w+)}/g, '(?<$1>[^/]+)')}$`),
  handle,
}));

/** All of EKS is served here: moto lacks half of it, and checks none of its rules. */
export async function serveEks({ method, url, body }: Call, region: Region): Promise<Reply> {
  const line = `${method} ${url.pathname}`;
  const route = ROUTES.find(({ pattern }) => pattern.test(line));
  if (!route) throw new AwsError('UnknownOperationException', `The proxy does not serve ${line}`);
  const path = Object.entries(route.pattern.exec(line)!.groups ?? {}).map(([key, value]) => [
    key,
    decodeURIComponent(value),
  ]);
  const query = [...url.searchParams.keys()].map((key) => {
    const values = url.searchParams.getAll(key);
    return [key, values.length === 1 ? values[0] : values];
  });
  const input = { ...JSON.parse(body || '{}'), ...Object.fromEntries([...query, ...path]) };
  return jsonReply(await route.handle(input, region));
}
