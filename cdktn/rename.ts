/** Where the generated Helm binding is, in place of a provider's package. */
export const HELM_FOLDER = 'helm';

/**
 * The name of either tool, or of its package, as a whole word or a whole module name. A name that goes on, such as
 * `cdktf-eks/retiring`, `cdktf-eks:pod-network` or `cdktf.out`, is in users' state or is the same for both tools.
 */
const NAME = /(?<![\w@/.-])cdkt([fn])(?=(-eks|-cli)?([\s'"`),;]|\.(?!\w)|\/package\.json|$))/g;

/** A source file's text for CDK Terrain. The two tools' names change places, in imports, messages and comments alike. */
export function renamed(text: string): string {
  return text
    .replace(NAME, (_name, last) => (last === 'f' ? 'cdktn' : 'cdktf'))
    .replaceAll('@cdktf/provider-helm/lib', `cdktn-eks/${HELM_FOLDER}`)
    .replaceAll('@cdktf/provider-aws', '@cdktn/provider-aws');
}
