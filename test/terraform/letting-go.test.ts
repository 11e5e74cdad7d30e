// Terraform's own resource stands in for each of AWS's, under the name of its type: forgetting does not depend on a provider.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Draft } from '../../lib/cli/adopt/draft';
import { lettingGo } from '../../lib/cli/adopt/sources/letting-go';
import { inventoryOfState } from '../../lib/cli/adopt/sources/state';
import { Workspace } from '../support/workspace';

const data = (blocks: object) => ({ resource: { terraform_data: blocks } });
const CLUSTER = { name: '${var.name}', arn: 'arn:aws:eks:eu-west-1:111122223333:cluster/${var.name}' };

const MODULES = {
  eks: {
    variable: { name: {} },
    module: { kms: { source: '../kms' } },
    ...data({ aws_eks_cluster: { count: 1, input: CLUSTER }, aws_security_group: { input: {} } }),
  },
  kms: data({ aws_kms_key: { input: {} } }),
  addons: data({ aws_eks_addon: { for_each: { a: 1, b: 2 }, input: { isImported: true } } }),
};

/** Before and after its owner has done as the steps say. */
const configuration = (isBefore: boolean) => ({
  module: {
    eks: { source: './eks', name: '${each.key}', for_each: { dev: 1, ...(isBefore && { prod: 1 }) } },
    ...(isBefore && { addons: { source: './addons' } }),
  },
  ...data({
    aws_vpc: { input: {} },
    aws_db_instance: { input: {}, depends_on: isBefore ? ['terraform_data.aws_iam_role'] : [] },
    aws_eks_node_group: {
      for_each: { kept: false, ...(isBefore && { 'it\'s "a.b"': true }) },
      input: { isImported: '${each.value}' },
    },
    ...(isBefore && { aws_iam_role: { count: 2, input: { isImported: true } } }),
  }),
});

it.each(['terraform', 'opentofu'] as const)('%s forgets what is imported, and keeps the rest', async (engine) => {
  const workspace = new Workspace({ engine });
  const terraform = async (...args: string[]) => {
    const { code, stdout, stderr } = await workspace.terraform(args);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  };
  try {
    for (const [name, json] of Object.entries(MODULES)) {
      mkdirSync(join(workspace.folder, name));
      workspace.write(`${name}/main.tf.json`, json);
    }
    workspace.load(configuration(true));
    await terraform('get');
    await terraform('apply', '-auto-approve');
    const state = JSON.parse(await terraform('show', '-json'), (_, each) =>
      each?.type === 'terraform_data' ? { ...each, type: each.name, values: each.values.input } : each,
    );
    const inventory = inventoryOfState(state, 'prod');
    const draft = new Draft();
    [inventory.cluster, ...inventory.resources.filter(({ values }) => values.isImported)].forEach((each) =>
      draft.imported.add(each),
    );

    const { terraform: removed, steps } = lettingGo(inventory, draft);
    const texts = steps.map(({ text }) => text).join('\n');
    expect(texts).toContain('and at terraform_data.aws_db_instance.');
    expect(texts).toContain('so 2 of the resources that are left running will then have no owner');
    const [, ...stateRm] = steps.flatMap(({ commands }) => commands).find((words) => words.includes('rm'))!;
    await terraform(...stateRm);
    workspace.load(configuration(false));
    writeFileSync(join(workspace.folder, 'removed.tf'), removed!);
    await terraform('fmt', '-check');
    await terraform('plan', '-out=plan');
    const changes: any[] = JSON.parse(await terraform('show', '-json', 'plan')).resource_changes;
    const doing = Object.groupBy(changes, ({ change }) => change.actions.join());
    expect(Object.keys(doing).sort()).toEqual(['forget', 'no-op']);
    expect(doing['no-op']!.map(({ address }) => address.replace('terraform_data.', '')).sort()).toEqual([
      'aws_db_instance',
      'aws_eks_node_group["kept"]',
      'aws_vpc',
      'module.eks["dev"].aws_eks_cluster[0]',
      'module.eks["dev"].aws_security_group',
      'module.eks["dev"].module.kms.aws_kms_key',
    ]);
  } finally {
    workspace.remove();
  }
});
