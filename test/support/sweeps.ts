// The longest repetitions run only in `.ci/sweeps`, which runs every file that imports this one.
// Name each in docs/testing.md, and at the end of `.ci/run`.
export const IS_SWEEP = Boolean(process.env.CDKTF_EKS_SWEEPS);

type Engine = 'terraform' | 'opentofu';

/** The engines for a long scenario: this one, or in a sweep both. */
export function enginesFor(usual: Engine): Engine[] {
  return IS_SWEEP ? ['terraform', 'opentofu'] : [usual];
}
