import { adoptCluster, adoptRemainder } from '../../lib/cli/adopt/cluster';
import { Draft } from '../../lib/cli/adopt/draft';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfDraft } from '../support/adopt';
import { clusterIn } from '../support/clusters';
import { plainResources } from '../support/running-cluster';
import { expectRefusal, real, scenario } from '../support/sandbox';
import { newStack } from '../support/stack';

/** Arguments that the provider keeps in the state alone, for a later create, update or delete. */
const STATE_ONLY = ['resolve_conflicts_on_create', 'resolve_conflicts_on_update', 'preserve'];

function newCluster() {
  const stack = newStack();
  clusterIn(stack, { deployers: [] });
  return stack;
}

scenario('a cluster of plain resources is imported as it is, and then plans nothing', {}, async (sandbox) => {
  const old = sandbox.newDeployment();
  await old.apply({
    terraform: { required_providers: { aws: { source: 'hashicorp/aws' } } },
    provider: { aws: [{ region: 'eu-west-1', default_tags: [{ tags: { owner: 'platform' } }] }] },
    resource: plainResources((await sandbox.aws.subnetIds()).slice(0, 2)),
  });
  const inventory = inventoryOfState(JSON.parse(await old.print(['show', '-json'])));
  const draft = new Draft();
  adoptRemainder(inventory, draft, adoptCluster(inventory, draft));
  expect(inventory.resources.filter((found) => !draft.imported.has(found))).toEqual([]);

  const changes = real(await sandbox.plan(await stackOfDraft(inventory, draft)));
  const isHarmless = ({ actions, after }: (typeof changes)[0]) =>
    actions.join() === 'update' && Object.keys(after).every((key) => STATE_ONLY.includes(key));
  expect(changes.filter((change) => !isHarmless(change))).toEqual([]);
  await sandbox.applyPlan();
  expect(await sandbox.plan()).toEqual([]);
  expect(await sandbox.plan(await stackOfDraft(inventory, draft, { imports: false }))).toEqual([]);
  expect(await old.plan()).toEqual([]);

  const profile = draft.declarations.find(({ type }) => type === 'FargateProfile')!;
  profile.props.selectors = [{ namespace: 'kube-system' }];
  await expectRefusal(sandbox, await stackOfDraft(inventory, draft), 'cannot share the name "system"');
  await expectRefusal(sandbox.newDeployment(), newCluster(), 'a new cluster with no administrator');
});
