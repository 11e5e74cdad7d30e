// A Helm provider that cannot reach or enter a cluster reports every release as gone, with no error. A dry run does fail.
import type { DataHelmTemplate } from '@cdktf/provider-helm/lib/data-helm-template';
import { Construct } from 'constructs';
import type { ClusterContext } from '../context/context';
import { LiveCluster, isKnownAtPlan } from '../context/live-cluster';
import { createLocal } from '../core/blocks';
import { json } from '../core/encode';
import { existsOnlyIf } from '../core/existence';
import { deferred, hcl, resolved } from '../core/expression';
import { or } from '../core/logic';
import { PLAN_TIME } from '../core/memory';
import { Resource, createData } from '../core/resource';
import { ownChart } from './own-chart';

/** The provider's error has no room for our words, but Terraform prints the address with it. */
const REMEDY = 'Restore-access-to-Kubernetes-or-apply-the-edit-that-does-with-target';

const NAME = 'access-check';

/** Fails a plan that could not read the releases which one stack has installed in a cluster. */
export class AccessCheck extends Construct {
  private readonly dryRun: Resource;
  private readonly namespaces = new Set<string>();

  public static of(context: ClusterContext): AccessCheck {
    return context.shared('Releases', (id) => new AccessCheck(context, id));
  }

  private constructor(context: ClusterContext, id: string) {
    super(context.scope, id);
    const { facts, helmProvider } = context;
    const { releases } = context;
    // Every release asks, so the first that surely exists ends the search.
    existsOnlyIf(
      this,
      () => releases.some((each) => each.exists() === true) || or(...releases.map((each) => each.exists())),
    );
    // Made after access and before the first release, so it is in the state just while releases may be.
    const since = createData(
      this,
      'Since',
      {
        input: PLAN_TIME,
        // A cluster that is made again has no releases. Another's endpoint may be unknown while its releases are there.
        triggersReplace: context === context.home && !facts.isExisting ? [facts.endpoint] : undefined,
      },
      { ignoreChanges: ['input'], dependsOn: [context.adminAccess] },
    );
    const isLive = hcl`contains(${LiveCluster.of(context).candidates}, ${facts.name})`;
    // A data source that names a resource waits for the apply whenever that resource changes. Behind a local it does not.
    const local = createLocal(
      this,
      'Inputs',
      deferred(() => ({
        isDue: hcl`(${since.attribute('input')} == plantimestamp() ? false : ${isLive})`,
        values: json({ objects: this.records(helmProvider.helmDriver) }),
      })),
    );
    this.dryRun = new Resource<typeof DataHelmTemplate>(
      this,
      REMEDY,
      'data.helm_template',
      {
        name: NAME,
        chart: ownChart(context.aws.stack, 'objects'),
        values: [hcl`${local}.values`.text],
        validate: hcl`${local}.isDue`,
        disableOpenapiValidation: true,
      },
      { provider: helmProvider },
    );
  }

  /** The release waits for the check, so `-target` cannot leave it out, and a failed plan offers no install. */
  public cover(release: Resource, namespace: string): void {
    this.namespaces.add(namespace);
    release.dependOn(this.dryRun);
  }

  /** Objects like Helm's records of releases. The dry run looks for them, which takes the right to read those. */
  private records(driver = 'secret'): object[] {
    // One namespace that only the apply knows would put off the whole check, and may come from a release.
    const known = [...this.namespaces].filter((namespace) => isKnownAtPlan(this, namespace));
    const byText = new Map(known.map((each) => [resolved(this, each), each]));
    const kind = /^configmap/i.test(driver) ? 'ConfigMap' : 'Secret';
    return [...byText.keys()].sort().map((text) => ({
      apiVersion: 'v1',
      kind,
      metadata: { name: `cdktf-eks-${NAME}`, namespace: byText.get(text) },
    }));
  }
}
