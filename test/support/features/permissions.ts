import { join } from 'node:path';
import * as eks from 'cdktf-eks';
import { roleNamed } from '../clusters';
import type { Subject } from '../edits/subject';

const GRANTS: Subject['samples'] = {
  permissions: { permissions: [eks.Permissions.s3Read({ buckets: ['reports'] })] },
  policyJson: { policyJson: '{"Version":"2012-10-17","Statement":{"Effect":"Deny","Action":"*","Resource":"*"}}' },
};

const POD_ROLE: Subject['samples'] = {
  ...GRANTS,
  permissionsBoundary: { permissionsBoundary: 'arn:aws:iam::123456789012:policy/boundary' },
  sessionTags: { sessionTags: false },
  targetRoleArn: { targetRoleArn: roleNamed('target').arn },
};

/** Edits by construct, as in edits/samples.ts. */
export const SUBJECTS: Record<string, Subject> = {
  WorkloadIdentity: {
    declare: (stack, id, props) => new eks.WorkloadIdentity(stack, id, props),
    props: ({ cluster, id }) => ({ cluster, namespace: 'team', serviceAccountName: id.toLowerCase() }),
    samples: POD_ROLE,
  },
  NodeRole: {
    declare: (stack, id, props) => new eks.NodeRole(stack, id, props),
    props: ({ cluster }) => ({ cluster }),
    samples: GRANTS,
  },
  Addon: {
    declare: (stack, id, props) => new eks.Addon(stack, id, props),
    props: ({ cluster, id }) => ({ cluster, name: id, serviceAccountName: id.toLowerCase() }),
    samples: POD_ROLE,
  },
  HelmController: {
    declare: (stack, id, props) => new eks.HelmController(stack, id, props),
    props: ({ cluster }) => ({ cluster, chart: { path: join(__dirname, '../../../charts/objects') } }),
    samples: POD_ROLE,
  },
};
