// Terraform's plans are reviewed with the edit table. These are OpenTofu's, of what no row has.
import { TerraformVariable } from 'cdktf';
import { Construct } from 'constructs';
import { asText } from '../../lib/cli/review/output';
import { reviewOf } from '../../lib/cli/review/review';
import { clusterIn, nodesIn } from '../support/clusters';
import { configMap, releaseOf } from '../support/releases';
import { scenario } from '../support/sandbox';
import { newStack } from '../support/stack';

function program({ isEdited = false, name = 'prod' } = {}) {
  const stack = newStack();
  const cluster = clusterIn(stack, { name });
  const secret = new TerraformVariable(stack, 'secret', { type: 'string', sensitive: true, default: 'hunter2' });
  const sizes = { minSize: 3, maxSize: 3, maxUnavailable: 2 };
  if (isEdited) {
    const edit = { ...sizes, diskSizeGiB: 40, movedFrom: 'Nodes' };
    nodesIn(new Construct(stack, 'Team one') as any, cluster, edit, 'General');
  } else {
    nodesIn(stack, cluster, sizes);
    releaseOf(stack, 'Old charts', cluster, [], { name: 'grafana' });
  }
  releaseOf(stack, 'Hidden', cluster, isEdited ? [] : [configMap(secret.stringValue)]);
  return stack;
}

scenario(
  'review reads a move, a deletion, a secret, a refusal and a destroy',
  { engine: 'opentofu' },
  async (sandbox) => {
    const savedPlan = async () => asText(reviewOf(JSON.parse(await sandbox.print(['show', '-json', 'plan']))));
    await sandbox.apply(program());

    await sandbox.print(['plan', '-out=plan'], program({ isEdited: true }));
    expect((await savedPlan()).split('\n')).toEqual([
      'prod/Hidden: deletes a sensitive object',
      'prod/Old charts: deletes the release grafana',
      'prod/Team one/General: replaces 3 nodes, 2 at a time, because diskSizeGiB changed',
      '',
      'The plan deletes 1 resource and updates 3. It drains or ends nodes.',
    ]);

    await sandbox.print(['plan', '-destroy', '-out=plan'], program());
    expect(await savedPlan()).toMatch(
      /^prod\/Cluster: deletes the cluster prod and all .*prod\/Nodes: deletes the group and its 3 nodes.*destroys everything/s,
    );

    await expect(sandbox.print(['plan', '-out=plan'], program({ name: 'other' }))).rejects.toThrow('plan failed');
    expect(await savedPlan()).toMatch(/^prod\/Cluster: refused: name \("other"\) was "prod".*cannot be applied/s);
  },
);
