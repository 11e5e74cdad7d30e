// The raw `spec` of Auto Mode's NodeClass. AWS publishes no schema. Source: the user guide, "Create a Node Class for Amazon EKS".
import { awsId } from '../../core/aws-readers';
import { type Checks, misspelling, show } from '../../core/checks';
import { type DataMap, mapValues, valueAt, words } from '../../core/data';
import { type Reader, fieldsOf, rawData, refined, text } from '../../core/readers';
import { selectorTags, terms, useProp } from '../karpenter/class-spec';
import type { Dialect } from '../karpenter/version';

/** Fields that a prop sets in full. */
const PROP_FOR_FIELD = {
  role: 'role',
  instanceProfile: 'role',
  tags: 'tags',
  ephemeralStorage: 'diskSizeGiB or disk',
  snatPolicy: 'snatPolicy',
  networkPolicy: 'networkPolicy',
  networkPolicyEventLogs: 'networkPolicyEventLogs',
};

/** The prop whose place each raw field would take. */
const REPLACED_PROPS = {
  subnetSelectorTerms: 'subnetIds',
  securityGroupSelectorTerms: 'securityGroupIds',
  podSubnetSelectorTerms: 'podSubnetIds',
  podSecurityGroupSelectorTerms: 'podSecurityGroupIds',
  capacityReservationSelectorTerms: 'capacityReservation',
  placementGroupSelector: 'placementGroup',
  'advancedNetworking.httpsProxy': 'proxy',
  'advancedNetworking.noProxy': 'proxy',
};

const PASSED_ON = `capacityReservationSelectorTerms placementGroupSelector certificateBundles advancedCompute
  advancedNetworking advancedSecurity`;

const OF_KARPENTER = `amiFamily amiSelectorTerms associatePublicIPAddress blockDeviceMappings instanceStorePolicy kubelet
  metadataOptions networkInterfaces userData`;

export function classSpec(dialect: Dialect): Reader<DataMap> {
  const tags = selectorTags;
  const subnets = terms(dialect.map({ id: awsId('subnet'), tags }), ['id', 'tags'], ['id']);
  const groups = terms(dialect.map({ id: awsId('sg'), name: text(), tags }), ['id', 'name', 'tags'], ['id', 'name']);
  const fields: Record<string, Reader<unknown>> = {
    ...mapValues(PROP_FOR_FIELD, useProp),
    subnetSelectorTerms: subnets,
    podSubnetSelectorTerms: subnets,
    securityGroupSelectorTerms: groups,
    podSecurityGroupSelectorTerms: groups,
  };
  return refined(rawData, (raw, path, checks) => {
    const known = [...Object.keys(fields), ...words(PASSED_ON)];
    for (const key of Object.keys(raw).filter((each) => raw[each] !== undefined && !known.includes(each))) {
      checkUnknownField(checks, `${path} has the key ${show(key)}`, key, known);
    }
    return { ...raw, ...fieldsOf<DataMap>(fields as never)(raw, path, checks) };
  });
}

function checkUnknownField(checks: Checks, start: string, key: string, known: string[]): void {
  const meant = misspelling(key, known);
  if (words(OF_KARPENTER).includes(key)) {
    checks.refuse(
      `${start}, which only Karpenter's EC2NodeClass has. Auto Mode takes ${words(PASSED_ON).join(', ')} and selector terms.`,
    );
  } else if (meant) {
    checks.refuse(`${start}, which a NodeClass lacks. Did you mean "${meant}"?`);
  } else {
    checks.warn(
      `${start}, which cdktf-eks does not know. Unless it is a newer field of NodeClass, Kubernetes drops it.`,
    );
  }
}

export function refuseReplacedProps(checks: Checks, path: string, raw: DataMap, props: object): void {
  for (const [field, prop] of Object.entries(REPLACED_PROPS)) {
    checks.require(
      valueAt(raw, field) === undefined || !(prop in props),
      () => `${prop} would have no effect beside ${path}.${field}. Keep one.`,
    );
  }
}
