// For maintainers: copies upstream's charts and Terraform modules from their repositories, for the end-to-end tests.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';

// `linked` holds the files that the charts' symbolic links point to. `files` are copied beside the charts.
const SOURCES = [
  {
    repository: 'kubernetes/autoscaler',
    tag: 'cluster-autoscaler-chart-9.59.0',
    charts: ['cluster-autoscaler/charts/cluster-autoscaler'],
  },
  {
    repository: 'aws/karpenter-provider-aws',
    tag: 'v1.14.1',
    charts: ['charts/karpenter', 'charts/karpenter-crd'],
    linked: ['pkg/apis/crds'],
    files: {
      'karpenter-cloudformation.yaml':
        'website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml',
    },
  },
  {
    repository: 'kubernetes-sigs/aws-load-balancer-controller',
    tag: 'v3.5.0',
    charts: ['helm/aws-load-balancer-controller'],
  },
  {
    repository: 'aws/aws-node-termination-handler',
    tag: 'v1.25.6',
    charts: ['config/helm/aws-node-termination-handler'],
  },
];

// By the major version of terraform-aws-eks: its tag, and those of the modules that it and its examples call.
const MODULES = {
  20: { eks: 'v20.37.2', kms: 'v2.1.0', vpc: 'v5.21.0' },
  21: { eks: 'v21.19.0', kms: 'v4.0.0', vpc: 'v6.6.0' },
};

const folder = resolve(process.argv[2] || process.env.CDKTF_EKS_CHARTS || '.tools/charts');

for (const { repository, tag, charts, linked = [], files = {} } of SOURCES) {
  const clone = mkdtempSync(join(tmpdir(), 'cdktf-eks-charts-'));
  const git = (...args) => execFileSync('git', args, { cwd: clone, stdio: 'pipe' });
  try {
    git(
      'clone',
      '--depth=1',
      '--filter=blob:none',
      '--sparse',
      `--branch=${tag}`,
      `https://github.com/${repository}`,
      '.',
    );
    git('sparse-checkout', 'set', ...charts, ...linked);
    for (const chart of charts) {
      const target = join(folder, basename(chart));
      rmSync(target, { recursive: true, force: true });
      cpSync(join(clone, chart), target, { recursive: true, dereference: true });
    }
    for (const [name, path] of Object.entries(files)) {
      writeFileSync(join(folder, name), git('show', `HEAD:${path}`));
    }
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}

const modules = join(folder, 'modules');
rmSync(modules, { recursive: true, force: true });
for (const [major, tags] of Object.entries(MODULES)) {
  for (const [name, tag] of Object.entries(tags)) {
    const target = join(modules, major, name);
    const repository = `https://github.com/terraform-aws-modules/terraform-aws-${name}`;
    execFileSync('git', ['clone', '--depth=1', `--branch=${tag}`, repository, target], { stdio: 'pipe' });
    rmSync(join(target, '.git'), { recursive: true });
  }
}

console.log(`Test on the charts with: CDKTF_EKS_CHARTS=${folder} npm run test:e2e`);
console.log(`Adopt the modules' examples with: CDKTF_EKS_MODULES=${modules} npx jest test/e2e/adopt-sources`);
