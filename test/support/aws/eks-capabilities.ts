import type * as eks from '@aws-sdk/client-eks';
import { addEntryIfMissing } from './eks-access';
import { DATES, type EksOperation, find, IN_USE, INVALID, type Region, UPDATED } from './model';
import { refuseIf } from './protocol';

function create({ clientRequestToken, ...input }: eks.CreateCapabilityRequest, region: Region) {
  const { clusterName, capabilityName, type } = input;
  const record = find(region.clusters, clusterName);
  const isTaken = record.capabilities.values().some((each) => each.type === type);
  refuseIf(isTaken, IN_USE, `The cluster already has a capability of type ${type}`);
  const argoCd = input.configuration?.argoCd;
  refuseIf((type === 'ARGOCD') !== Boolean(argoCd?.awsIdc), INVALID, 'Argo CD, and only it, takes Identity Center');
  const capability: eks.Capability = {
    ...input,
    ...DATES,
    arn: region.arn('eks', `capability/${clusterName}/${type!.toLowerCase()}/${capabilityName}`),
    status: 'ACTIVE',
    version: '1.0.0',
    configuration: argoCd && {
      argoCd: {
        namespace: 'argocd',
        ...argoCd,
        serverUrl: `https://${clusterName}.eks-capabilities.${region.region}.${region.dnsSuffix}`,
        awsIdc: {
          idcRegion: region.region,
          idcManagedApplicationArn: region.arn('sso', 'application/apl-1'),
          ...argoCd.awsIdc,
        },
      },
    },
  };
  record.capabilities.set(capabilityName!, capability);
  addEntryIfMissing(record, input.roleArn, 'STANDARD');
  return { capability };
}

function update({ clusterName, capabilityName, roleArn, configuration }: eks.UpdateCapabilityRequest, region: Region) {
  const record = find(region.clusters, clusterName);
  const capability = find(record.capabilities, capabilityName);
  capability.roleArn = roleArn ?? capability.roleArn;
  addEntryIfMissing(record, capability.roleArn, 'STANDARD');
  const argoCd = capability.configuration?.argoCd;
  if (argoCd && configuration?.argoCd) {
    const { networkAccess, rbacRoleMappings } = configuration.argoCd;
    const { addOrUpdateRoleMappings: added = [], removeRoleMappings: removed = [] } = rbacRoleMappings ?? {};
    const kept = argoCd.rbacRoleMappings?.filter(({ role }) => ![...added, ...removed].some((it) => it.role === role));
    argoCd.rbacRoleMappings = [...(kept ?? []), ...added];
    argoCd.networkAccess = networkAccess ?? argoCd.networkAccess;
  }
  return UPDATED;
}

const CAPABILITY = '/clusters/{clusterName}/capabilities/{capabilityName}';

export const CAPABILITY_OPERATIONS = {
  CreateCapability: ['POST /clusters/{clusterName}/capabilities', create],
  DescribeCapability: [
    `GET ${CAPABILITY}`,
    (input, { clusters }) => ({
      capability: find(find(clusters, input.clusterName).capabilities, input.capabilityName),
    }),
  ],
  UpdateCapability: [`POST ${CAPABILITY}`, update],
  DeleteCapability: [
    `DELETE ${CAPABILITY}`,
    (input, { clusters }) => void find(clusters, input.clusterName).capabilities.delete(input.capabilityName),
  ],
} satisfies Record<string, EksOperation>;
