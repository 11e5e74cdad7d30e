import original from '../package.json';
import own from './package.json';
import { HELM_FOLDER } from './rename';

const NAME = 'cdktn-eks';

/** What serves only a checkout, or jsii. */
const { scripts, devDependencies, devEngines, overrides, jsii, '//': notice, ...shared } = original;
const { './.jsii': assembly, ...entries } = original.exports;

/** The package.json of cdktn-eks. */
export const MANIFEST = {
  ...shared,
  name: NAME,
  description: original.description.replace('CDK for Terraform', 'CDK Terrain'),
  keywords: ['cdktn', ...original.keywords],
  bin: { [NAME]: original.bin['cdktf-eks'] },
  peerDependencies: own.peerDependencies,
  files: [...original.files, `${HELM_FOLDER}/*/index.{js,d.ts}`],
  exports: { ...entries, [`./${HELM_FOLDER}/*`]: `./${HELM_FOLDER}/*/index.js` },
};
