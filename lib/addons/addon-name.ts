import { misspelling, show } from '../core/checks';
import { literal, refined, text } from '../core/readers';
import { KNOWN_ADDONS, knownAddon } from './addon-catalog';

/** What people look for among the add-ons, and find here as a construct. */
const CONSTRUCTS: [RegExp, string][] = [
  [/karpenter/, 'Karpenter'],
  [/cluster-?autoscaler/, 'ClusterAutoscaler'],
  [/load-?balancer|^(aws-)?alb-/, 'LoadBalancerController'],
  [/termination-handler/, 'NodeTerminationHandler'],
];

const spelling = text({
  pattern: /^[\w.-]+$/,
  expected: "an add-on's name",
  maxLength: 100,
  clean: (name) => name.trim().toLowerCase(),
});

/** Refuses a slip for a known name. AWS adds others, so any that is not a vendor's gets only a warning. */
export const addonName = refined(literal(spelling), (name, path, checks) => {
  if (knownAddon(name)) {
    return name;
  }
  const names = Object.keys(KNOWN_ADDONS);
  const dashed = name.replaceAll('_', '-');
  const meant = knownAddon(dashed) ? dashed : misspelling(dashed, names);
  // AWS names its CSI drivers within two letters of each other.
  if (meant && !/^aws-\w+-csi-driver$/.test(name)) {
    return checks.refuse(`${path} (${show(name)}) is not an add-on. Did you mean "${meant}"?`);
  }
  // Those of the Marketplace are named vendor_product.
  if (!name.includes('_')) {
    const similar = meant ?? names.find((each) => each.includes(name) || name.includes(each));
    const construct = CONSTRUCTS.find(([pattern]) => pattern.test(name))?.[1];
    const remedy = construct
      ? `Use the construct ${construct}.`
      : similar
        ? `Did you mean "${similar}"?`
        : 'Check that `aws eks describe-addon-versions` lists it. For a chart, use a HelmRelease.';
    checks.warn(`${path} (${show(name)}) is none of the add-ons that cdktf-eks knows EKS to publish. ${remedy}`);
  }
  return name;
});
