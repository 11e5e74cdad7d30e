import { App, TerraformStack, TerraformVariable } from 'cdktf';
import { Cluster, HelmRelease, Network } from 'cdktf-eks';
import { Construct } from 'constructs';
import { ATTRIBUTES, clusterIn, nodesIn, workingCluster } from '../support/clusters';
import { SAMPLES } from '../support/everything';
import { releaseOf } from '../support/releases';
import { SUBNET_IDS, newStack, synth } from '../support/stack';

const CLUSTERS = {
  'a new cluster': (scope: Construct, id: string, more: object) =>
    new Cluster(scope, id, { version: '1.36', subnetIds: SUBNET_IDS, ...more }),
  'one found by name': (scope: Construct, id: string, more: object) =>
    Cluster.fromName(scope, id, { name: 'prod', version: '1.36', ...more }),
  'one that is described': (scope: Construct, id: string, more: object) =>
    Cluster.fromAttributes(scope, id, {
      ...ATTRIBUTES,
      oidcProviderArn: 'arn:aws:iam::123456789012:oidc-provider/a',
      ...more,
    }),
};

/** All that a plan compares with the state. Messages name the present paths, and neither locals nor variables are in the state. */
function stored(stack: TerraformStack): unknown {
  const { locals, variable, '//': about, terraform, ...json } = synth(stack);
  const text = JSON.stringify(json, (key, value) => (['//', 'error_message'].includes(key) ? undefined : value));
  return JSON.parse(text.replace(/local\.[\w-]+/g, 'local'));
}

describe.each(Object.entries(CLUSTERS))('with movedFrom, on %s', (_name, declareCluster) => {
  function everything(isMoved: boolean): TerraformStack {
    const stack = newStack();
    const parent = isMoved ? new Construct(stack, 'Platform') : stack;
    const place = (id: string) => [parent, isMoved ? `New${id}` : id] as [TerraformStack, string];
    const move = (id: string) => (isMoved ? { movedFrom: id } : {});
    const cluster = declareCluster(...place('Cluster'), move('Cluster'));
    const declared: Record<string, any> = {};
    const get = (id: string): any =>
      (declared[id] ??= new SAMPLES[id].type(...place(id), {
        ...SAMPLES[id].props({ cluster, text: 'plain', get }),
        ...move(id),
      }));
    Object.keys(SAMPLES).forEach(get);
    releaseOf(...place('Local'), cluster, [], move('Local'));
    // A typed escape hatch swaps the element.
    declared.System.launchTemplate.putMonitoring({ enabled: true });
    return stack;
  }

  it('every construct keeps its addresses, its names and its settings', () => {
    expect(stored(everything(true))).toEqual(stored(everything(false)));
  });
});

it('keeps what a later stack holds of a cluster that has moved', () => {
  const later = (id: string, movedFrom?: string) => {
    const app = new App();
    const stack = newStack({}, 'capacity', app);
    nodesIn(stack, clusterIn(newStack({}, 'base', app), { movedFrom }, id));
    return stored(stack);
  };
  expect(later('Eks', 'Cluster')).toEqual(later('Cluster'));
});

it.each([' Platform/Network ', '/Platform/Network/'])('takes %p, also from inside that former path', (movedFrom) => {
  const [before, after] = [newStack(), newStack()];
  new Network(new Construct(before, 'Platform'), 'Network');
  new Network(new Construct(new Construct(after, 'Platform'), 'Network'), 'Vpc', { movedFrom });
  expect(stored(after)).toEqual(stored(before));
});

it("follows a stack's own scheme of addresses", () => {
  class Plain extends TerraformStack {
    protected allocateLogicalId(element: any): string {
      return `own-${super.allocateLogicalId(element)}`;
    }
  }
  const addressOf = (id: string, movedFrom?: string) =>
    new Network(new Plain(new App(), 'prod'), id, { movedFrom }).resource.friendlyUniqueId;
  expect(addressOf('Vpc', 'Network')).toBe(addressOf('Network'));
});

it('refuses two constructs with one former path, whichever comes first', () => {
  const { stack, cluster } = workingCluster();
  expect(() => nodesIn(stack, cluster, { movedFrom: 'Nodes' }, 'New')).toThrow(
    '[prod/New] movedFrom ("Nodes") would give it the addresses of prod/Nodes',
  );
  nodesIn(stack, cluster, { movedFrom: 'Old' }, 'Newer');
  expect(() => nodesIn(stack, cluster, {}, 'Old')).toThrow('[prod/Old] id ("Old") is taken: prod/Newer has moved');
});

it.each(['stringValue', 'numberValue', 'listValue'] as const)(
  'refuses a %s token in an id, or in one above',
  (kind) => {
    const { stack, cluster } = workingCluster();
    const id = `team-${new TerraformVariable(stack, 'team', {})[kind]}`;
    const props = { cluster, chart: { name: 'app', repository: 'https://example.com' } };
    expect(() => new HelmRelease(stack, id, props)).toThrow('id holds a token');
    expect(() => new HelmRelease(new Construct(stack, `${id}-parent`), 'App', props)).toThrow('id holds a token');
  },
);
