// What each device plugin needs to run. Sources:
// - NVIDIA/k8s-device-plugin v0.20.0, deployments/static/nvidia-device-plugin.yml
// - the values of AWS's neuron-helm-chart 1.10.0, and its role as eksctl has it
// - aws/eks-charts, aws-efa-k8s-device-plugin v0.5.30
import type { DataMap } from '../../core/data';
import type { Device } from '../../os/family';

export interface HostMount {
  readonly path: string;
  readonly type?: 'DirectoryOrCreate';
  readonly readOnly?: boolean;
}

export interface Plugin {
  readonly title: string;
  /** What pods request. */
  readonly resource: string;
  /** Absent if the image is in EKS's registry of each region. */
  readonly publicRegistry?: string;
  readonly image: string;
  /** Upstream's chart, which messages name. */
  readonly chart: string;
  /** The charts, releases and add-ons that offer the same devices. */
  readonly rivals: readonly string[];
  /** Besides the kubelet's folder for plugins. */
  readonly mounts?: Record<string, HostMount>;
  readonly container: DataMap;
  readonly hostNetwork?: boolean;
  /** Verbs by resource, if it calls Kubernetes. */
  readonly permissions?: Record<string, string[]>;
}

const UNPRIVILEGED = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

export const PLUGINS: Record<Device, Plugin> = {
  nvidia: {
    title: 'NVIDIA',
    resource: 'nvidia.com/gpu',
    publicRegistry: 'nvcr.io',
    image: 'nvidia/k8s-device-plugin:v0.20.0',
    chart: 'nvidia-device-plugin',
    rivals: ['nvdp', 'gpu-operator', 'nvidia-gpu-operator', 'nvidia-dra-driver-gpu', 'dra-driver-nvidia-gpu', 'hami'],
    container: { securityContext: UNPRIVILEGED },
  },
  neuron: {
    title: 'Neuron',
    resource: 'aws.amazon.com/neuron',
    publicRegistry: 'public.ecr.aws',
    image: 'neuron/neuron-device-plugin:2.32.0.0',
    chart: 'neuron-helm-chart',
    rivals: ['neuron-device-plugin'],
    mounts: { run: { path: '/run' }, 'aws-config': { path: '/opt/aws', readOnly: true } },
    container: {
      securityContext: UNPRIVILEGED,
      env: [
        { name: 'KUBECONFIG', value: '/etc/kubernetes/kubelet.conf' },
        { name: 'NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
      ],
    },
    permissions: {
      nodes: ['get', 'list', 'watch'],
      'nodes/status': ['patch', 'update'],
      pods: ['get', 'list', 'watch', 'patch', 'update'],
      events: ['create', 'patch'],
    },
  },
  efa: {
    title: 'EFA',
    resource: 'vpc.amazonaws.com/efa',
    image: 'eks/aws-efa-k8s-device-plugin:v0.5.20',
    chart: 'aws-efa-k8s-device-plugin',
    rivals: ['efa-device-plugin', 'aws-dranet'],
    mounts: {
      infiniband: { path: '/dev/infiniband' },
      'neuron-tools': { path: '/opt/aws/neuron', type: 'DirectoryOrCreate' },
    },
    container: {
      securityContext: { privileged: true, runAsUser: 0 },
      resources: { requests: { cpu: '10m', memory: '20Mi' } },
    },
    hostNetwork: true,
  },
};
