// Builds a draft's constructs in memory, so that the library itself says what it would refuse.
/* eslint-disable @typescript-eslint/no-require-imports, @typescript-eslint/no-explicit-any */
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as provider from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack } from 'cdktf';
import { mapLeaves } from '../../core/data';
// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- A draft names what the public entry exports.
import * as library from '../../index';
import { Call, type Declaration, type Draft, Reference } from './draft';
import type { Inventory } from './inventory';

/** Thrown in the place of a construct that was refused, so that what refers to it is passed over. */
const UNBUILT = new Error();

/** The errors that the program's synth would give. */
export function refusalsOf({ cluster, region }: Inventory, draft: Draft): string[] {
  const { AwsProvider }: typeof provider = require('@cdktf/provider-aws/lib/provider');
  const folder = mkdtempDisposableSync(join(tmpdir(), 'cdktf-eks-'));
  const stack = new TerraformStack(new App({ outdir: folder.path }), cluster.values.name);
  folder.remove();
  new AwsProvider(stack, 'Aws', { region, ...draft.provider });
  const refusals: string[] = [];
  const built = new Map<Declaration, unknown>();
  const valueOf = (data: unknown): unknown =>
    mapLeaves(data, (leaf) => {
      if (leaf instanceof Reference) {
        const target = build(leaf.target);
        if (target === UNBUILT) {
          throw UNBUILT;
        }
        return leaf.members.reduce((owner: any, member) => owner[member], target);
      }
      return leaf instanceof Call ? (library as any)[leaf.type][leaf.method](valueOf(leaf.argument)) : leaf;
    });
  const build = (declaration: Declaration): unknown =>
    built.getOrInsertComputed(declaration, ({ type, id, props, options }) => {
      try {
        return new (options.module ? require(options.module) : library)[type](stack, id, valueOf(props));
      } catch (error) {
        refusals.push(...(error === UNBUILT ? [] : [(error as Error).message]));
        return UNBUILT;
      }
    });
  draft.declarations.forEach(build);
  const late = (): string[] =>
    stack.node.findAll().flatMap(({ node }) => node.validate().map((problem) => `[${node.path}] ${problem}`));
  return (refusals.length > 0 ? refusals : late()).flatMap((message) => message.split('\n'));
}
