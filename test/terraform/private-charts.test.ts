import { HelmProvider } from '@cdktf/provider-helm/lib/provider';
import { Cluster, HelmRelease } from 'cdktf-eks';
import { ATTRIBUTES } from '../support/clusters';
import { newStack, synth } from '../support/stack';
import { renderEach } from '../support/terraform';

const COMMERCIAL = [
  'oci://123456789012.dkr.ecr.eu-west-1.amazonaws.com',
  'oci://123456789012.dkr-ecr.us-east-1.on.aws',
];
const CHINA = 'oci://123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn';
const GOV = 'oci://123456789012.dkr.ecr-fips.us-gov-west-1.amazonaws.com';
const OWN = 'oci://210987654321.dkr.ecr.eu-west-1.amazonaws.com';

it("logs in to the ECR registries of the provider's partition and to no other host, beside the user's logins", async () => {
  const stack = newStack();
  const registries = [{ url: `${OWN}/charts`, username: 'AWS', password: 'theirs' }];
  const helmProvider = new HelmProvider(stack, 'Helm', { registries });
  const cluster = Cluster.fromAttributes(stack, 'Cluster', { ...ATTRIBUTES, helmProvider });
  [...COMMERCIAL, CHINA, GOV, OWN, `${COMMERCIAL[0]}.example.com`].forEach(
    (host, index) => new HelmRelease(stack, `App${index}`, { cluster, chart: { name: `${host}/charts/app` } }),
  );
  const json = synth(stack);
  json.output = {
    logins: { value: json.provider.helm.map(({ registries = [] }: any) => registries), sensitive: true },
  };
  const states = await renderEach(json, [
    { region: 'eu-west-1' },
    { region: 'cn-north-1' },
    { region: 'us-gov-west-1' },
  ]);
  // The user's login stays on their provider, and is copied to the one that pulls from its host.
  expect(
    states.map((state) =>
      state.outputs.logins
        .flat()
        .map(({ url }: any) => url)
        .sort(),
    ),
  ).toEqual([COMMERCIAL, [CHINA], [GOV]].map((urls) => [...urls, `${OWN}/charts`, `${OWN}/charts`].sort()));
});
