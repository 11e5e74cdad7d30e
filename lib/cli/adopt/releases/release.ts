// A `helm_release` as a `HelmRelease`. A built-in controller would set values of its own, and so restart the pods.
import { mapLeaves, words } from '../../../core/data';
import { libraries } from '../../../core/libraries';
import { leaveRole } from '../cluster/referred';
import type { Declaration, Draft } from '../draft';
import type { Found } from '../inventory';
import type { Adoption } from '../nodes/old-group';
import { chartOf, whyChartIsUnknown } from './chart';
import { Secrets } from './secrets';
import { metadataOf, valuesOf } from './values';

/** Settings without which the upgrade that follows an import would fail, or would do something else. */
const BLOCKING = words(`postrender disable_webhooks disable_openapi_validation verify pass_credentials
  repository_ca_file repository_cert_file repository_key_file`);

/** Settings that only say how a later upgrade goes. */
const DROPPED = words(
  'cleanup_on_fail force_update lint recreate_pods reset_values skip_crds take_ownership wait_for_jobs',
);

/** The provider's and ours. */
const DEFAULT_TIMEOUTS = [300, 600];
const REVISIONS_KEPT = 10;

const ROLE_ARN = /^arn:[\w-]+:iam::\d+:role\//;

const CNI_CHARTS = words('aws-vpc-cni calico cilium tigera-operator');

export function chartNameIn(found: Found): string {
  return metadataOf(found).chart ?? found.values.chart;
}

/** Those of some settings that a release has. An absent block is null or an empty list. */
function statedOf({ values, secrets }: Found, settings: string[]): string[] {
  return settings.filter((name) => secrets.includes(name) || [values[name]].flat().some(Boolean));
}

function whyLeft(found: Found): string | false {
  const { name, namespace, chart, status = 'deployed' } = found.values;
  if (![name, namespace, chart].every((each) => typeof each === 'string')) {
    return 'Its name, namespace or chart is sensitive, and the program would have to hold it.';
  }
  if (status !== 'deployed') {
    return `The release is ${status}, so the state may not tell what runs. Mend it, and adopt again.`;
  }
  const blocking = statedOf(found, BLOCKING);
  return blocking.length > 0
    ? `It needs ${blocking.join(' and ')}, for which HelmRelease has no prop. Declare one with imports, and set that on its \`release\`.`
    : whyChartIsUnknown(found);
}

function valueProps(found: Found, secrets: Secrets): Record<string, unknown> {
  const merged = valuesOf(found);
  if (!merged) {
    const { name, namespace } = found.values;
    const command = libraries
      .shlex()
      .join(['helm', 'get', 'values', name, '--namespace', namespace, '--output', 'yaml']);
    const meaning = `all of its values, which the state hides or Terraform did not set: what \`${command}\` prints`;
    return { sensitiveValuesYaml: secrets.variable('values', meaning) };
  }
  const values = secrets.replaced(merged) as typeof merged;
  return { values: secrets.partOf(values, false), sensitiveValues: secrets.partOf(values, true) };
}

function noteSettings(draft: Draft, found: Found): void {
  const { atomic, max_history: revisions } = found.values;
  const dropped = statedOf(found, DROPPED);
  if (dropped.length > 0) {
    draft.note(
      found,
      `Not carried over: ${dropped.join(', ')}. If later upgrades need that, set it on the construct's \`release\`.`,
    );
  }
  if (atomic) {
    draft.note(
      found,
      'A takeover is never atomic. After the first apply, remove rollBack to have upgrades rolled back again.',
    );
  }
  if (revisions > REVISIONS_KEPT || (!revisions && metadataOf(found).revision >= REVISIONS_KEPT)) {
    draft.note(found, `Helm will keep only its last ${REVISIONS_KEPT} revisions.`);
  }
}

/** Imports a release, or leaves it with the reason. */
export function adoptRelease({ inventory, draft, cluster }: Adoption, found: Found): Declaration | undefined {
  const reason = whyLeft(found);
  if (reason) {
    return void draft.leave(found, reason);
  }
  const { name, namespace, timeout, wait = true } = found.values;
  const secrets = new Secrets(draft, found, name);
  const providesCni =
    CNI_CHARTS.includes(chartNameIn(found)) && inventory.where('aws_eks_addon', 'addon_name', 'vpc-cni').length === 0;
  const waits = wait && !providesCni;
  // A node group often has the name of what runs on it.
  const isTaken = draft.declarations.some(({ id }) => id.toLowerCase() === name.replace(/[^a-z0-9]/g, ''));
  const release = draft.add('HelmRelease', isTaken ? `${name} release` : name, {
    cluster,
    name,
    namespace: namespace === 'default' ? undefined : namespace,
    chart: chartOf(draft, found, secrets),
    ...valueProps(found, secrets),
    providesCni: providesCni || undefined,
    wait: waits || providesCni ? undefined : false,
    rollBack: waits ? false : undefined,
    timeoutSeconds: !timeout || DEFAULT_TIMEOUTS.includes(timeout) ? undefined : timeout,
  });
  if (release.id.replace(/(?<=[a-z0-9])[A-Z]/g, '-$&').toLowerCase() === name) {
    release.props.name = undefined;
  }
  draft.import(release, found, `${namespace}/${name}`);
  noteSettings(draft, found);
  mapLeaves(release.props.values, (leaf) => {
    if (typeof leaf === 'string' && ROLE_ARN.test(leaf)) {
      leaveRole(inventory, draft, leaf, `the release ${name}`);
    }
  });
  return release;
}
