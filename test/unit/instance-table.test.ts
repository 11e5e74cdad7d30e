import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { instanceFacts, knownFamilies, podsByPrefixes, typesOfFamily } from '../../lib/nodes/instance-facts';

const UPSTREAM = join(__dirname, '../../../shared/upstream/instance-types.json');

test.each([
  ['t3.medium', { vcpu: 2, memoryMiB: 4096, podsByInterfaces: 17, efaInterfaces: 0, hasDisks: false }],
  ['m4.large', { isNitro: false }],
  ['m5d.metal', { isNitro: true, hasDisks: true }],
  ['g5g.xlarge', { architecture: 'arm64', accelerator: 'nvidia', acceleratorCount: 1 }],
  ['g4ad.xlarge', { accelerator: 'none' }],
  ['p5.48xlarge', { podsByInterfaces: 100, efaInterfaces: 32, acceleratorCount: 8 }],
  ['hpc7g.4xlarge', { hasSpot: false, efaInterfaces: 1 }],
])('the table knows %s', (type, facts) => {
  expect(instanceFacts(type)).toMatchObject(facts);
});

test.each(['m7i.huge', 'm99i.large', 'constructor.large', '${TfToken[TOKEN.1]}', ''])('the table lacks %j', (type) => {
  expect(instanceFacts(type)).toBeUndefined();
});

test('prefixes hold fewer pods than the cap on the smallest types', () => {
  const types = ['t3.micro', 'm7g.medium', 'm7i.4xlarge', 'm7i.8xlarge'];
  expect(types.map((type) => podsByPrefixes(instanceFacts(type)!))).toEqual([34, 98, 110, 250]);
});

test("every row of the table is whole, and agrees with upstream's figures where they are at hand", () => {
  const all = knownFamilies().flatMap(typesOfFamily);
  expect(all.filter((each) => !(each.vcpu > 0 && each.memoryMiB > 0 && each.podsByInterfaces > 2))).toEqual([]);
  if (!existsSync(UPSTREAM)) {
    process.stderr.write(`There is no ${UPSTREAM}, so the table of instance types was not compared with it.\n`);
    return;
  }
  const upstream = Object.entries<any[]>(JSON.parse(readFileSync(UPSTREAM, 'utf8')).types);
  for (const [name, row] of upstream.filter(([type]) => !type.startsWith('mac'))) {
    const [architecture, vcpu, memoryMiB, maker, acceleratorCount, interfaces, addressesPerInterface, hypervisor] = row;
    expect(instanceFacts(name)).toMatchObject({
      name,
      architecture,
      vcpu,
      memoryMiB,
      accelerator: ['nvidia', 'neuron'].includes(maker) ? maker : 'none',
      acceleratorCount,
      interfaces,
      addressesPerInterface,
      isNitro: hypervisor !== 'xen',
    });
  }
});
