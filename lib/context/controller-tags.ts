// Tags that a controller puts on what it creates.
import type { Tags } from '../core/aws';
import { type Checks, type Rule, show } from '../core/checks';
import { isMap } from '../core/data';
import { hcl, source } from '../core/expression';
import { type Inheritance, type InheritedTags, together } from '../core/inherited-tags';
import { and, matches, not } from '../core/logic';
import type { ClusterContext } from './context';

/** Charts paste tags unescaped into one argument, `a=b,c=d`, in a YAML template. */
const BREAKS_THE_ARGUMENT = /[,"\\\r\n]|\{\{|:(\s|$)|\s#/;

/**
 * The controllers tag with these themselves, and exit if they are given one. Sources: `validateExtraTags` of the EBS
 * driver, and `trackingTagKeys` of the load balancer controller.
 */
const CONTROLLERS_TAG =
  /^(kubernetes\.io|ebs\.csi\.aws\.com\/|CSIVolume(Snapshot)?Name$|(elbv2|ingress|service|gateway)\.k8s\.aws)/;

const LIMITS = `cannot pass through the controller's arguments, which take no comma, quote, backslash, "{{", ": " or " #"`;

function passing(prop: string, key: string, value: string): Rule {
  return {
    condition: and(!key.includes('='), not(matches(`${key}=${value}`, BREAKS_THE_ARGUMENT))),
    message: `The tag ${show(key)} (${show(value)}) ${LIMITS}. Give ${prop} another value for it, or null.`,
  };
}

/** The cluster's tags. `stated` is the user's own map at `prop`, which wins key by key; null there leaves a tag out. */
export function controllerTags(checks: Checks, { aws }: ClusterContext, prop: string, stated: unknown): unknown {
  if (stated !== undefined && !isMap(stated)) {
    return stated;
  }
  const ofCluster = Object.entries(aws.tags()).filter(([key]) => !CONTROLLERS_TAG.test(key));
  const entries = Object.entries({ ...Object.fromEntries(ofCluster), ...(stated as Tags) }).filter(
    ([, value]) => value !== null,
  );
  for (const [key, value] of entries) {
    const { condition, message } = passing(prop, key, value);
    checks.require(condition, () => message);
  }
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/**
 * Returns what adds the inherited tags to those of `controllerTags`, to be called at synth. One that cannot pass is left
 * out with a warning where synth can tell, since the user did not ask for it here.
 */
export function inheritingTags(
  checks: Checks,
  inherited: InheritedTags,
  prop: string,
  stated: unknown,
): (tags: unknown) => unknown {
  if (stated !== undefined && !isMap(stated)) {
    return (tags) => tags;
  }
  const statedKeys = Object.keys(stated ?? {});
  const judged = (): { tags: { key: string; value: string; rule: Rule }[]; unknown?: Inheritance['unknown'] } => {
    const { byKey = {}, unknown } = inherited.beside(statedKeys, CONTROLLERS_TAG) ?? {};
    const tags = Object.entries(byKey)
      .filter(([key]) => !statedKeys.includes(key))
      .map(([key, value]) => ({ key, value, rule: passing(prop, key, value) }));
    return { tags, unknown };
  };
  checks.requireAtSynth(() => {
    const { tags, unknown } = judged();
    const rules = tags.map(({ rule }) => rule);
    rules.filter(({ condition }) => condition === false).forEach(({ message }) => checks.warnOnce(message));
    return [...rules.filter(({ condition }) => condition !== false), ...(unknown ? [allPassing(prop, unknown)] : [])];
  });
  return (own) => {
    const { tags, unknown } = judged();
    const entries = tags.flatMap(({ key, value, rule }) => (rule.condition === false ? [] : [[key, value]]));
    return entries.length > 0 || unknown
      ? together(own as Tags | undefined, { byKey: Object.fromEntries(entries), unknown })
      : own;
  };
}

function allPassing(prop: string, tags: unknown): Rule {
  const pair = `${source('key')}=${source('value')}`;
  const keys = hcl`[for key, value in ${tags} : key if strcontains(key, "=") || ${matches(pair, BREAKS_THE_ARGUMENT)}]`;
  return {
    condition: hcl`(length(${keys}) == 0)`,
    message: `The tags ${hcl`jsonencode(${keys})`} ${LIMITS}. Give ${prop} another value for each, or null.`,
  };
}
