// Edits from the edit table's samples, drawn at random, several to an apply, on one cluster.
import type { Cluster, Karpenter } from 'cdktf-eks';
import * as fc from 'fast-check';
import { isAdmin } from '../support/aws/eks-access';
import * as samples from '../support/edits/samples';
import { type Subject, createRoles, givenTo, layersOf } from '../support/edits/subject';
import { type Sandbox, scenario } from '../support/sandbox';
import { SUBNET_IDS, newStack, synth } from '../support/stack';
import { IS_SWEEP } from '../support/sweeps';

const SEED = Number(process.env.CDKTF_EKS_SEED ?? 11);
const APPLIES = Number(process.env.CDKTF_EKS_APPLIES ?? (IS_SWEEP ? 6 : 2));
const EDITS_IN_A_STEP = 4;

const SUBJECTS: Record<string, Subject> = {
  Cluster: { ...samples.CLUSTER, props: () => ({ name: 'prod', version: '1.35', subnetIds: SUBNET_IDS }) },
  Managed: samples.GROUP_SUBJECTS.ManagedNodeGroup,
  Own: samples.GROUP_SUBJECTS.SelfManagedNodeGroup,
  Karpenter: samples.CONTROLLER_SUBJECTS.Karpenter,
  Pool: samples.POOL_SUBJECTS.KarpenterNodePool,
  Extra: samples.WORKLOAD_SUBJECTS.Addon,
  App: samples.WORKLOAD_SUBJECTS.HelmRelease,
  Autoscaler: samples.CONTROLLER_SUBJECTS.ClusterAutoscaler,
};

/** The sample's provider reaches no cluster. */
const LEFT_OUT = ['Cluster helmProvider'];

/** An edit is `id prop`. Drawn again, it is undone. */
const EDITS = [
  ...Object.entries(SUBJECTS).flatMap(([id, subject]) =>
    [...Object.keys(subject.samples).filter((prop) => subject.samples[prop]), '(renamed)', '(moved)'].map(
      (prop) => `${id} ${prop}`,
    ),
  ),
  ...Array(5).fill('Autoscaler (deleted)'),
].filter((edit) => !LEFT_OUT.includes(edit));

function stackWith(edits: string[], roles = new Set<string>()) {
  const stack = newStack();
  const declared: Record<string, any> = {};
  for (const [id, subject] of Object.entries(SUBJECTS)) {
    const has = (prop: string) => edits.includes(`${id} ${prop}`);
    if (has('(deleted)')) continue;
    const given = givenTo(stack, id, roles, {
      cluster: declared.Cluster as Cluster,
      karpenter: declared.Karpenter as Karpenter,
    });
    const layers = Object.keys(subject.samples)
      .filter(has)
      .map((prop) => layersOf(subject.samples[prop]!, given)[1]);
    const props = Object.assign(subject.props(given), ...layers, has('(moved)') && { movedFrom: id });
    declared[id] = subject.declare(stack, has('(moved)') || has('(renamed)') ? `New${id}` : id, props);
  }
  return stack;
}

const ORPHANED = /Provider configuration not present: To work with helm_release\.(New)?Cluster_/;

/** The id that the cluster's addresses are made from. */
function clusterIdOf(edits: string[]): string {
  return edits.includes('Cluster (renamed)') && !edits.includes('Cluster (moved)') ? 'NewCluster' : 'Cluster';
}

function isSound(edits: string[]): boolean {
  try {
    return Boolean(synth(stackWith(edits)));
  } catch (error: any) {
    expect(error.message).toContain('[prod/');
    return false;
  }
}

async function expectUnharmed(sandbox: Sandbox, edits: string[]): Promise<void> {
  expect(isAdmin(sandbox.aws.cluster('prod'), sandbox.aws.callerArn())).toBe(true);
  const kubernetes = sandbox.kubernetes('prod');
  expect((await kubernetes.get('nodepool')).map(({ metadata }: any) => metadata.name)).toEqual(['pool']);
  const { items } = await kubernetes.request('GET', '/api/v1/secrets?labelSelector=owner%3Dhelm,status%3Ddeployed');
  const releases = items.map(({ metadata }: any) => metadata.labels.name);
  expect(releases).toEqual(expect.arrayContaining(['app', 'karpenter', 'karpenter-crd', 'nodepool-pool']));
  expect(releases.includes('cluster-autoscaler')).toBe(!edits.includes('Autoscaler (deleted)'));
  expect(await sandbox.plan()).toEqual([]);
  await sandbox.expectPodsToRun();
}

scenario(`a random walk of edits harms nothing, with the seed ${SEED}`, {}, async (sandbox) => {
  const draws = await fc.sample(fc.noBias(fc.constantFrom(...EDITS)), { seed: SEED, numRuns: 1000 });
  const roles = new Set<string>();
  let edits: string[] = [];
  await sandbox.apply(stackWith(edits));
  for (let applies = 0; applies < APPLIES;) {
    let next = edits;
    for (let count = 0; count < EDITS_IN_A_STEP;) {
      const edit = draws.pop()!;
      const toggled = next.includes(edit) ? next.filter((each) => each !== edit) : [...next, edit];
      if (isSound(toggled)) [next, count] = [toggled, count + 1];
    }
    try {
      const refusal = await sandbox.plan(stackWith(next, roles)).then(
        () => undefined,
        (error) => error,
      );
      if (refusal) {
        // A plan may refuse, but only in our words. Terraform is first only when a cluster that has releases of its
        // own gets another id without movedFrom: it stops before any check runs, as their provider's alias is gone.
        const isOrphaned = clusterIdOf(next) !== clusterIdOf(edits) && ORPHANED.test(refusal.message);
        if (!isOrphaned && !/\[prod[/\]]/.test(refusal.message)) throw refusal;
        continue;
      }
      await createRoles(sandbox, roles);
      await sandbox.applyPlan();
      await expectUnharmed(sandbox, next);
    } catch (error: any) {
      error.message = `From [${edits}] to [${next}]:\n${error.message}`;
      throw error;
    }
    [edits, applies] = [next, applies + 1];
  }
});
