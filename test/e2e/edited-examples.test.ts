// The quick start and the production example, put through the edits that would otherwise destroy them.
import { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import { KmsKey } from '@cdktf/provider-aws/lib/kms-key';
import type { TerraformStack } from 'cdktf';
import { Cluster } from 'cdktf-eks';
import { Construct } from 'constructs';
import { isAdmin } from '../support/aws/eks-access';
import { KEY_ARN, PRODUCTION_VARIABLES, addFlowLogBucket, roleNamed } from '../support/clusters';
import { type Edit, loadExample } from '../support/examples';
import { configMap, releaseOf } from '../support/releases';
import { type Sandbox, deletions, expectRefusal, scenario, summary } from '../support/sandbox';
import { enginesFor } from '../support/sweeps';

const OTHER_KEY = KEY_ARN.replace('1234abcd', '5678abcd');

const EXAMPLES = {
  'quick-start': { name: 'demo', group: 'General', controller: 'Autoscaler', iamPath: '/', others: [] as string[] },
  production: {
    name: 'production',
    group: 'System',
    controller: 'LoadBalancers',
    iamPath: '/platform/',
    others: ['Karpenter', 'General', 'Ebs', 'Metrics'],
  },
};

/** An example with a release of the user's, and with the edits that have been applied so far. */
class Program {
  readonly facts;
  private applied: Record<string, Edit> = {};

  constructor(
    readonly sandbox: Sandbox,
    private readonly example: keyof typeof EXAMPLES,
  ) {
    this.facts = EXAMPLES[example];
  }

  with(more: Record<string, Edit> = {}, region?: string): TerraformStack {
    const edits = this.merged(more);
    const [stack] = loadExample(this.example, { edits, region });
    const cluster = stack.node.children.find((each) => 'helmProviderIn' in each) as Cluster;
    const { id = 'App', parent, ...props } = (edits.App ?? {}) as any;
    releaseOf(parent ? new Construct(stack, parent) : stack, id, cluster, [configMap('app')], props);
    return stack;
  }

  refuses(edits: Record<string, Edit>, ...texts: string[]): Promise<void> {
    return expectRefusal(this.sandbox, this.with(edits), ...texts);
  }

  apply(edits: Record<string, Edit>) {
    this.applied = this.merged(edits);
    return this.sandbox.apply(this.with());
  }

  /** An edit of the cluster that needs the stack. */
  cluster(declare: (stack: TerraformStack, id: string, props: any) => unknown): Record<string, Edit> {
    return { Cluster: (stack, id, props) => declare(stack, id, { ...props, ...this.applied.Cluster }) };
  }

  private merged(more: Record<string, Edit>): Record<string, Edit> {
    const laid = Object.entries(more).map(([id, edit]) => [
      id,
      edit && typeof edit === 'object' ? { ...this.applied[id], ...edit } : edit,
    ]);
    return { ...this.applied, ...Object.fromEntries(laid) };
  }
}

async function editControlPlane(program: Program): Promise<void> {
  const { name, iamPath } = program.facts;
  await program.refuses({ Cluster: { iamPath: '/other/' } }, `iamPath ("/other/") was "${iamPath}"`, 'Restore it');
  const colleague = roleNamed('colleague').arn;
  await program.refuses({ Cluster: { deployers: [colleague] } }, `now leave out "${roleNamed('deployer').arn}"`);
  await program.refuses({ Cluster: { name: 'other' } }, `name ("other") was "${name}"`, `State name: "${name}"`);
  await program.refuses(
    { Cluster: { serviceCidr: '172.21.0.0/16', role: roleNamed('other') } },
    'serviceCidr ("172.21.0.0/16") was "172.20.0.0/16"',
    `role ("${roleNamed('other').arn}") was "${program.sandbox.aws.cluster(name).cluster.roleArn}"`,
  );
  await program.refuses({ Cluster: { kmsKeyArn: OTHER_KEY } }, `kmsKeyArn ("${OTHER_KEY}") was "${KEY_ARN}"`);
  await program.refuses({ Cluster: { kmsKeyArn: undefined } }, `kmsKeyArn (none) was "${KEY_ARN}"`);
  await program.refuses(
    { Network: { dualStack: true }, Cluster: { ipFamily: 'ipv6' } },
    'ipFamily ("ipv6") was "ipv4"',
  );
  await program.refuses(
    program.cluster((stack, id, props) => {
      const role = new IamRole(stack, 'Role', { assumeRolePolicy: '{}' });
      return new Cluster(stack, id, { ...props, role, kmsKeyArn: new KmsKey(stack, 'Key').arn });
    }),
    'role (a role made elsewhere) was the role that the cluster makes',
    'kmsKeyArn (aws_kms_key.Key.arn) was ',
  );
  await program.refuses(
    program.cluster((stack, id) =>
      Cluster.fromName(stack, id, { name, version: '1.34', iamPath, podIdentityAgent: true }),
    ),
    'Apply once with Cluster.letGo',
  );
}

async function editVersion(program: Program): Promise<void> {
  const { cluster, nodegroups } = program.sandbox.aws.cluster(program.facts.name);
  await program.refuses({ Cluster: { version: '1.36' } }, 'version ("1.36") is more than one step from "1.34"');
  // EKS upgrades the control plane by itself.
  cluster.version = '1.35';
  await program.refuses({}, 'version ("1.34") is older than the cluster, which runs "1.35"');
  await program.refuses({ Cluster: { version: '1.36' } }, 'Apply version: "1.35" first');
  expect(deletions(await program.apply({ Cluster: { version: '1.35' } }))).toEqual([]);
  expect([...nodegroups.values()].map(({ version }) => version)).toEqual(['1.35']);
}

async function editNetwork(program: Program): Promise<void> {
  await program.refuses({ Network: { cidr: '10.1.0.0/16' } }, 'cidr ("10.1.0.0/16") was "10.0.0.0/16"');
  await program.refuses(
    { Network: { zoneCount: undefined, zones: ['eu-west-1b', 'eu-west-1a', 'eu-west-1c'] } },
    'zones[0] ("eu-west-1b") was "eu-west-1a"',
  );
  // The key moves too, or it would be refused first.
  const { sandbox } = program;
  const kmsKeyArn = (sandbox.variables.kms_key_arn = KEY_ARN.replace('eu-west-1', 'eu-west-2'));
  const moved = program.with({ Cluster: { kmsKeyArn } }, 'eu-west-2');
  await expectRefusal(sandbox, moved, 'region ("eu-west-2") was "eu-west-1"');
  sandbox.variables.kms_key_arn = KEY_ARN;
}

async function rename(program: Program): Promise<void> {
  const { group, controller, others } = program.facts;
  const ids = ['Network', group, controller, 'App', ...others];
  const renamed = (list: string[], isDeclared: boolean) =>
    Object.fromEntries(list.map((id) => [id, { id: `New${id}`, movedFrom: isDeclared ? id : undefined }]));
  const complaints = (list: string[]) => list.map((id) => `"New${id}" takes the place of "${id}"`);
  await program.refuses(renamed(ids, false), ...complaints(ids), 'give it movedFrom');
  await program.refuses(renamed(['Cluster'], false), ...complaints(['Cluster']));
  await program.refuses({ App: { parent: 'Team' } }, '"Team/App" takes the place of "App"');
  expect(await program.sandbox.plan(program.with(renamed([...ids, 'Cluster'], true)))).toEqual([]);
}

/** Deleting a controller, with edits of what lies below it, must make no cycle. */
async function removeController(program: Program): Promise<void> {
  const { controller, group, others } = program.facts;
  const edits = {
    ...Object.fromEntries(
      [controller, ...others.filter((id) => ['Karpenter', 'General'].includes(id))].map((id) => [id, null]),
    ),
    [group]: { instanceTypes: ['m8g.large'] },
    Cluster: { version: '1.36', tags: { edited: 'yes' }, logRetentionDays: 30 },
  };
  // Terraform builds its graph in a random order, and one order in four had no cycle.
  await program.sandbox.plan(program.with(edits));
  const steps = await program.apply(edits);
  expect(deletions(steps)).toContainEqual(expect.stringContaining(`helm_release.${controller}`));
  await program.apply({ Ebs: null, Cluster: { logRetentionDays: 60 } });
}

const variables = { ...PRODUCTION_VARIABLES, protected: false };

for (const example of ['production', 'quick-start'] as const) {
  for (const engine of enginesFor(example === 'production' ? 'terraform' : 'opentofu')) {
    scenario(
      `with ${engine}, ${example} outlives its edits and is destroyed`,
      { engine, variables },
      async (sandbox) => {
        const program = new Program(sandbox, example);
        const { name } = program.facts;
        await addFlowLogBucket(sandbox);
        await program.apply({ Cluster: { version: '1.34' } });
        if (example === 'quick-start') {
          expect(deletions(await program.apply({ Cluster: { kmsKeyArn: KEY_ARN } }))).toEqual([]);
        } else {
          for (const kmsKeyArn of [OTHER_KEY, undefined]) {
            await program.refuses(
              { Ebs: { kmsKeyArn } },
              `kmsKeyArn (${kmsKeyArn ?? 'none'}) was ${KEY_ARN}, and volumes`,
            );
          }
          await program.refuses({ Network: { zoneCount: 2 } }, "had a subnet of the cluster's VPC in the zone C");
        }
        for (const edit of [editControlPlane, editNetwork, rename, editVersion, removeController]) await edit(program);

        expect(summary(await sandbox.plan(program.with()))).toEqual([]);
        expect(isAdmin(sandbox.aws.cluster(name), sandbox.aws.callerArn())).toBe(true);
        await sandbox.kubernetes(name).get('configmap', 'app', 'default');
        // A destroy goes through, even from a program that a plan refuses.
        await program.refuses({ Cluster: { serviceCidr: '172.21.0.0/16', iamPath: '/other/' } }, 'iamPath');
        await sandbox.destroy();
        expect(await sandbox.aws.leftovers()).toEqual([]);
      },
    );
  }
}
