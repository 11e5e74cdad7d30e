// One richly configured sample of every construct, for the tests that must hold for all of them.
import type { TerraformStack } from 'cdktf';
import * as eks from 'cdktf-eks';
import { AUTO_MODE_SAMPLES } from './features/auto-mode';
import * as clusterExtras from './features/cluster-extras';
import * as kubernetesObjects from './features/kubernetes-objects';

interface Given {
  cluster: eks.ICluster;
  /** Put it in every prop that takes free text. */
  text: string;
  /** Another sample, by its id. It is declared now if it has not been yet. */
  get(id: string): any;
}

export interface Sample {
  type: new (scope: TerraformStack, id: string, props: any) => unknown;
  props(given: Given): object;
}

/** By construct id. A test fails if an exported construct has no sample. */
export const SAMPLES: Record<string, Sample> = {
  ...kubernetesObjects.EVERYTHING,
  ...clusterExtras.EVERYTHING,
  NodeRole: {
    type: eks.NodeRole,
    props: ({ cluster, text }) => ({ cluster, tags: { note: text } }),
  },
  System: {
    type: eks.ManagedNodeGroup,
    props: ({ cluster, text }) => ({
      cluster,
      instanceTypes: ['m7g.large'],
      minSize: 2,
      maxSize: 6,
      os: eks.OperatingSystem.amazonLinux2023({ scripts: [`#!/bin/bash\n# ${text}\n`] }),
      labels: { team: 'platform' },
      kubelet: { maxPods: 25 },
      disk: { type: 'gp3' },
      tags: { note: text },
    }),
  },
  Spot: {
    type: eks.SelfManagedNodeGroup,
    props: ({ cluster, text, get }) => ({
      cluster,
      instanceTypes: ['m6i.large', 'm5.large'],
      minSize: 0,
      maxSize: 4,
      capacityType: 'spot',
      role: get('NodeRole'),
      os: eks.OperatingSystem.bottlerocket({ settings: { motd: text } }),
      taints: [{ key: 'example.com/spot', effect: 'NoSchedule' }],
      extraVolumes: [{ deviceName: '/dev/xvdf', sizeGiB: 50 }],
      tags: { note: text },
    }),
  },
  Drainer: {
    type: eks.NodeTerminationHandler,
    props: ({ cluster, text }) => ({ cluster, values: { podAnnotations: { note: text } } }),
  },
  Jobs: {
    type: eks.FargateProfile,
    props: ({ cluster, text }) => ({ cluster, selectors: [{ namespace: 'jobs' }], tags: { note: text } }),
  },
  Viewers: {
    type: eks.AccessEntry,
    props: ({ cluster, text }) => ({
      cluster,
      principalArn: 'arn:aws:iam::123456789012:role/viewers',
      access: 'view',
      namespaces: ['jobs'],
      kubernetesGroups: [text],
    }),
  },
  Ebs: {
    type: eks.Addon,
    props: ({ cluster, text }) => ({
      cluster,
      name: 'aws-ebs-csi-driver',
      configuration: { controller: { podAnnotations: { note: text } } },
      tags: { note: text },
    }),
  },
  Exporter: {
    type: eks.WorkloadIdentity,
    props: ({ cluster, text }) => ({
      cluster,
      namespace: 'reports',
      serviceAccountName: 'exporter',
      statements: [{ actions: ['s3:ListBucket'], resources: ['*'], conditions: { StringLike: { 's3:prefix': text } } }],
      tags: { note: text },
    }),
  },
  Reports: {
    type: eks.HelmRelease,
    props: ({ cluster, text }) => ({
      cluster,
      namespace: 'reports',
      chart: { name: 'reports', repository: 'https://charts.example.com', version: '1.0.0' },
      values: { note: text },
    }),
  },
  Dns: {
    type: eks.HelmController,
    props: ({ cluster, text }) => ({
      cluster,
      namespace: 'dns',
      chart: { name: 'external-dns', repository: 'https://charts.example.com', version: '1.0.0' },
      statements: [{ actions: ['route53:ListHostedZones'], resources: ['*'] }],
      imageRepository: 'example.com/external-dns',
      values: { note: text },
      tags: { note: text },
    }),
  },
  Network: {
    type: eks.Network,
    props: ({ text }) => ({
      zoneCount: 2,
      dualStack: true,
      extraEndpoints: ['secretsmanager'],
      flowLogBucketArn: 'arn:aws:s3:::flow-logs',
      privateSubnetTags: { note: text },
    }),
  },
  LoadBalancers: {
    type: eks.LoadBalancerController,
    props: ({ cluster, text }) => ({ cluster, values: { podAnnotations: { note: text } } }),
  },
  Karpenter: {
    type: eks.Karpenter,
    props: ({ cluster, text }) => ({ cluster, values: { podAnnotations: { note: text } }, tags: { note: text } }),
  },
  LargeDisk: {
    type: eks.KarpenterNodeClass,
    props: ({ get, text }) => ({
      karpenter: get('Karpenter'),
      diskSizeGiB: 200,
      os: eks.OperatingSystem.amazonLinux2023({ scripts: [`#!/bin/bash\n# ${text}\n`] }),
    }),
  },
  Batch: {
    type: eks.KarpenterNodePool,
    props: ({ get, text }) => ({
      karpenter: get('Karpenter'),
      capacityTypes: ['spot'],
      requirements: [{ key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: ['c', 'm'] }],
      disruption: { budgets: [{ nodes: '20%' }] },
      annotations: { note: text },
      tags: { note: text },
    }),
  },
  OwnQueue: {
    type: eks.KarpenterInterruptionQueue,
    props: ({ cluster, text }) => ({ cluster, tags: { note: text } }),
  },
  OwnControllerRole: {
    type: eks.KarpenterControllerRole,
    props: ({ cluster, get }) => ({ cluster, nodeRole: get('NodeRole'), namespace: 'other' }),
  },
  Autoscaler: {
    type: eks.ClusterAutoscaler,
    props: ({ cluster, text }) => ({
      cluster,
      podAnnotations: { note: text },
      extraArgs: { 'scan-interval': '30s' },
      priorities: { 10: ['.*'] },
      chart: { version: '9.59.0' },
    }),
  },
  Nights: {
    type: eks.Turndown,
    props: ({ get, text }) => ({
      targets: [get('System'), { target: get('Spot'), floor: 1 }, get('Batch')],
      timeZone: 'Europe/Berlin',
      uptime: [{ days: ['Mon', 'Fri'], from: '07:00', to: '19:00' }],
      downtime: [{ from: '2027-12-24', to: '2027-12-27T12:00' }],
      tags: { note: text },
    }),
  },
};

/** No cluster has both Karpenter and Auto Mode, so these are not declared with the others. */
export const ALL_SAMPLES = { ...SAMPLES, ...AUTO_MODE_SAMPLES };

export interface EverythingOptions {
  text?: string;
  /** The samples to declare, in this order, with whatever they need. Default: all. */
  ids?: string[];
  /** Changes a sample's props. */
  edit?(id: string, props: any): unknown;
}

/** Declares the samples on a cluster, and returns them by id. */
export function declareEverything(stack: TerraformStack, cluster: eks.ICluster, options: EverythingOptions = {}) {
  const { text = 'plain', ids = Object.keys(SAMPLES), edit = (_id, props) => props } = options;
  const declared: Record<string, any> = {};
  const get = (id: string): any =>
    (declared[id] ??= new ALL_SAMPLES[id].type(stack, id, edit(id, ALL_SAMPLES[id].props({ cluster, text, get }))));
  ids.forEach(get);
  return declared;
}
