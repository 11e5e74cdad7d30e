import { renamed } from '../../cdktn/rename';

it.each([
  [`import { App } from 'cdktf';`, `import { App } from 'cdktn';`],
  [`require.resolve('cdktf-eks/package.json')`, `require.resolve('cdktn-eks/package.json')`],
  [`'@cdktf/provider-aws/lib/iam-role'`, `'@cdktn/provider-aws/lib/iam-role'`],
  [`'@cdktf/provider-helm/lib/release'`, `'cdktn-eks/helm/release'`],
  ['is not in the table of cdktf-eks. Run cdktf synth', 'is not in the table of cdktn-eks. Run cdktn synth'],
  ['In a cdktn app, install cdktn-eks', 'In a cdktf app, install cdktf-eks'],
])('the build for CDK Terrain renames %s', (text, expected) => {
  expect(renamed(text)).toBe(expected);
});

it.each([
  `'cdktf-eks/image-revision'`,
  `'cdktf-eks:pod-network'`,
  `'cdktf-eks-load-balancer-crds'`,
  String.raw`/^cdktf-eks\//`,
  'CDKTF_EKS_SETTLE_SECONDS',
  '-chdir=cdktf.out/stacks',
  'release.cdktfStack',
  `'@cdktf/warn'`,
])('the build for CDK Terrain keeps %s', (text) => {
  expect(renamed(text)).toBe(text);
});
