import { adoptCluster, adoptRemainder } from '../../lib/cli/adopt/cluster';
import { Draft } from '../../lib/cli/adopt/draft';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { stackOfDraft } from '../support/adopt';
import { plainResources } from '../support/running-cluster';
import { real, scenario } from '../support/sandbox';

/** Arguments that the provider keeps in the state alone, for a later create, update or delete. */
const STATE_ONLY = ['resolve_conflicts_on_create', 'resolve_conflicts_on_update', 'preserve'];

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
});
