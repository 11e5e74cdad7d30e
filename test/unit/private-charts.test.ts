import { HelmRelease } from 'cdktf-eks';
import { chartOr } from '../../lib/helm/chart';
import { workingCluster } from '../support/clusters';
import { all, synth, warningsOf } from '../support/stack';

const login = { username: 'ci', password: 'hunter2' };

function stackWith(...charts: object[]) {
  const { stack, cluster } = workingCluster();
  charts.forEach((chart, index) => new HelmRelease(stack, `App${index}`, { cluster, chart }));
  return stack;
}

it.each<[object, RegExp]>([
  [{ repository: 'https://123456789012.dkr.ecr.eu-west-1.amazonaws.com' }, /Begin it with oci:/],
  [{ password: 'hunter2' }, /chart.username and chart.password go together/],
  [{ username: 'ci', password: 20270107 }, /chart.password \(hidden\) must be a string/],
  [{ username: 'ci', password: '' }, /chart.password \(hidden\) must be text that is not empty/],
])('refuses %j', (more, message) => {
  expect(() => stackWith({ name: 'app', repository: 'https://example.com', ...more })).toThrow(message);
});

it('gives each login a provider, whatever the order of declaration', () => {
  const chart = { name: 'app', repository: 'oci://example.com/a', ...login };
  const charts = [chart, { ...chart, repository: 'oci://example.com/b' }, { ...chart, username: 'other' }];
  const providersOf = (list: object[]) =>
    all(synth(stackWith(...list)), 'helm_release')
      .filter(({ address }) => address.includes('App'))
      .map(({ provider }) => provider);
  const [first, same, other] = providersOf(charts);
  expect([same === first, other === first]).toEqual([true, false]);
  expect(providersOf(charts.toReversed())).toEqual([other, same, first]);
});

it('warns of a password in a URL, without showing it', () => {
  expect(warningsOf(stackWith({ name: 'app', repository: 'https://ci:hunter2@example.com' }))).toEqual([
    expect.stringMatching(/^(?!.*hunter2).*password in its URL/),
  ]);
});

it('adds nothing for a public chart', () => {
  const json = synth(stackWith({ name: 'oci://public.ecr.aws/a/b' }, { name: 'a', repository: 'https://example.com' }));
  expect(all(json, 'data.aws_ecr_authorization_token')).toEqual([]);
  expect(json.provider.helm[0].registries).toBeUndefined();
});

it('gives a default login only to its own repository', () => {
  const defaults = { name: 'crds', repository: 'https://example.com', ...login };
  expect(chartOr(defaults, { name: 'other' })).toMatchObject(login);
  expect(chartOr(defaults, { repository: 'https://example.org' }).password).toBeUndefined();
  expect(chartOr(defaults, { name: 'https://example.org/crds.tgz' }).password).toBeUndefined();
});
