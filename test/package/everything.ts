// A program with every construct, which programs.test.ts bundles.
import { Cluster } from 'cdktf-eks';
import { App } from 'cdktf';
import { declareEverything } from '../support/everything';
import { newStack, SUBNET_IDS } from '../support/stack';

const app = new App();
const stack = newStack({}, 'everything', app);
declareEverything(stack, new Cluster(stack, 'Cluster', { name: 'prod', version: '1.36', subnetIds: SUBNET_IDS }));
app.synth();
