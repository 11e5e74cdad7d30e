// Stands in for Auto Mode's own Karpenter. AWS publishes no CRD, so the rules are those that its user guide states.
import { load } from 'js-yaml';
import { readFileSync } from 'node:fs';
import { upstreamFile } from '../upstream';
import { launchForPool } from './capacity';
import type { ClusterRecord, Region } from './model';

const POOLS = '/apis/karpenter.sh/v1/nodepools';
const CLASSES = '/apis/eks.amazonaws.com/v1/nodeclasses';

const ANYTHING = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const TEXT = { type: 'string' };
const TAGS = { type: 'object', additionalProperties: TEXT };
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const TERMS = { type: 'array', minItems: 1, items: object({ id: TEXT, name: TEXT, tags: TAGS }) };

const CLASS_SPEC = object(
  {
    role: TEXT,
    subnetSelectorTerms: TERMS,
    securityGroupSelectorTerms: TERMS,
    podSubnetSelectorTerms: TERMS,
    podSecurityGroupSelectorTerms: TERMS,
    capacityReservationSelectorTerms: TERMS,
    placementGroupSelector: object({ id: TEXT, name: TEXT }),
    snatPolicy: { ...TEXT, enum: ['Random', 'Disabled'] },
    networkPolicy: { ...TEXT, enum: ['DefaultAllow', 'DefaultDeny'] },
    networkPolicyEventLogs: { ...TEXT, enum: ['Enabled', 'Disabled'] },
    ephemeralStorage: object({
      size: { ...TEXT, pattern: '^[1-9][0-9]*[GT]i?$' },
      iops: { type: 'integer', minimum: 3000, maximum: 16_000 },
      throughput: { type: 'integer', minimum: 125, maximum: 1000 },
      kmsKeyID: TEXT,
    }),
    advancedCompute: ANYTHING,
    advancedNetworking: ANYTHING,
    tags: TAGS,
  },
  { required: ['role', 'subnetSelectorTerms', 'securityGroupSelectorTerms'] },
);

function definition(group: string, kind: string, plural: string, openAPIV3Schema: object): object {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
  return {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Cluster', names: { kind, plural }, versions },
  };
}

function poolDefinition(): object {
  const file = upstreamFile('karpenter-crds/karpenter.sh_nodepools.yaml');
  if (!file) return definition('karpenter.sh', 'NodePool', 'nodepools', ANYTHING);
  const crd: any = load(readFileSync(file, 'utf8'));
  const { spec } = crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.template.properties;
  const grace = "duration(has(self.terminationGracePeriod) ? self.terminationGracePeriod : '24h')";
  spec['x-kubernetes-validations'] = [
    { rule: `duration(self.expireAfter) + ${grace} <= duration('504h')`, message: 'a node lives 21 days at most' },
  ];
  return crd;
}

/** Serves Auto Mode's kinds, and gives each pool two nodes once it has a class whose role may join. */
export async function serveAutoMode(record: ClusterRecord, region: Region): Promise<void> {
  const { kubernetes } = record;
  const classes = definition('eks.amazonaws.com', 'NodeClass', 'nodeclasses', object({ spec: CLASS_SPEC }));
  for (const crd of [poolDefinition(), classes]) {
    await kubernetes.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
  }
  const served = new Set<string>();
  const launch = async () => {
    const [pools, { items }] = await Promise.all([POOLS, CLASSES].map((path) => kubernetes.request('GET', path)));
    for (const { metadata, spec } of pools.items) {
      const { nodeClassRef, requirements } = spec.template.spec;
      const nodeClass = items.find((each: any) => each.metadata.name === nodeClassRef.name);
      if (served.has(metadata.name) || !nodeClass || !mayJoin(record, nodeClass.spec.role)) continue;
      served.add(metadata.name);
      const [type] = requirements.find(({ key }: any) => key.endsWith('/instance-type'))?.values ?? ['m6i.2xlarge'];
      for (let count = 0; count < 2; count++) {
        await launchForPool(record, region, metadata.name, type);
        (record.poolNodes.at(-1) as any).metadata.labels['eks.amazonaws.com/compute-type'] = 'auto';
      }
    }
  };
  let turn = Promise.resolve();
  // A round fails when its pool or the cluster is being deleted.
  for (const path of [POOLS, CLASSES]) void kubernetes.watch(path, () => (turn = turn.then(launch).catch(() => {})));
}

function mayJoin({ accessEntries, cluster }: ClusterRecord, role: string): boolean {
  const isOfRole = (arn?: string) => arn?.endsWith(`/${role}`) === true;
  const entry = [...accessEntries.values()].find(({ principalArn }) => isOfRole(principalArn));
  const hasPolicy = [...(entry?.policies.keys() ?? [])].some((arn) => arn.endsWith('/AmazonEKSAutoNodePolicy'));
  return isOfRole(cluster.computeConfig?.nodeRoleArn) || (entry?.type === 'EC2' && hasPolicy);
}
