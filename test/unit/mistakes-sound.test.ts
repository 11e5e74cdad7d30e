// Programs that work on AWS, though they look like mistakes. Each synthesizes with no warning.
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import * as eks from 'cdktf-eks';
import { clusterIn, nodesIn } from '../support/clusters';
import { newStack, warningsOf } from '../support/stack';

const TWO = { instanceTypes: ['m6i.large'], minSize: 2, maxSize: 2 };

it("takes the EBS driver's sidecars at their own requests", () => {
  const stack = newStack();
  const cluster = clusterIn(stack);
  nodesIn(stack, cluster, TWO);
  const small = { resources: { requests: { cpu: '10m' } } };
  const sidecars = { attacher: small, provisioner: small, resizer: small, snapshotter: small, livenessProbe: small };
  const configuration = { controller: { resources: { requests: { cpu: '400m' } } }, sidecars };
  new eks.Addon(stack, 'Ebs', { cluster, name: 'aws-ebs-csi-driver', configuration });
  expect(warningsOf(stack)).toEqual([]);
});

it('takes one name in two accounts that only an override tells apart', () => {
  const stack = newStack();
  const provider = new AwsProvider(stack, 'Other', { alias: 'other', region: 'eu-west-1' });
  provider.addOverride('profile', 'other');
  clusterIn(stack, { name: 'main' });
  clusterIn(stack, { name: 'main', provider }, 'Second');
  expect(warningsOf(stack)).toEqual([]);
});
