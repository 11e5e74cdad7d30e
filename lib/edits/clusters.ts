import type { Section } from './effects';

const EXISTING = ['Cluster.fromName', 'Cluster.fromAttributes'];

export const CLUSTER_SECTIONS: readonly Section[] = [
  {
    title: 'Network',
    constructs: ['Network'],
    rows: [
      ['tags privateSubnetTags publicSubnetTags flowLogBucketArn endpoints extraEndpoints', 'in place'],
      ['dualStack assignPublicIps publicSubnets', 'in place'],
      ['natGateways externalEgress', 'in place', 'Connections that went through another gateway break.'],
      [
        'zoneCount',
        'new before old',
        'Of managed groups, which take the new zone. Losing a zone of the control plane is refused.',
      ],
      ['cidr provider', 'refused'],
      ['zones', 'refused', 'But for adding one at the end, which is as `zoneCount`.'],
      ['podSubnetTags', 'in place'],
      ['hostnameType', 'in place', 'Nodes that run keep their names.'],
      ['podCidr secondaryCidr', 'refused', 'But for adding one that moves no subnet, or removing one that is empty.'],
      ['localZones', 'refused', 'But for adding one at the end, or removing the last.'],
    ],
  },
  {
    title: 'Every cluster',
    constructs: ['Cluster', ...EXISTING],
    rows: [
      ['helmProvider', 'nothing'],
      ['permissionsBoundary', 'in place'],
      ['devicePlugins', 'in place', 'Turning it off uninstalls them, and new pods get no device until another runs.'],
      ['tags', 'rolls nodes', 'Instances get their tags at launch.'],
      ['name iamPath', 'refused'],
      ['provider', 'refused', 'If its account or region differs. So is a change of those on the provider itself.'],
      ['nodeSecurityGroupId', 'rolls nodes', 'Unless it is the group that they have.'],
      ['volatileTagKeys', 'rolls nodes', 'If they had one of those tags.'],
    ],
  },
  {
    title: 'Cluster',
    constructs: ['Cluster'],
    rows: [
      ['externalCni externalNodes publicAccessCidrsIncludeNodes', 'nothing'],
      ['controlPlaneTags', 'in place'],
      ['cniHasOwnRole', 'in place', 'Of roles. Restart the pods of aws-node.'],
      ['createOidcProvider', 'in place', 'Turning it off deletes the provider, and pods lose their IRSA roles.'],
      [
        'createLogGroup',
        'nothing',
        'Turning it off forgets the group and keeps its logs; apply that by itself. To turn it on, import the group.',
      ],
      ['publicAccess publicAccessCidrs privateAccess privateAccessCidrs securityGroupIds', 'in place'],
      ['logTypes logRetentionDays logKmsKeyArn supportPolicy deletionProtection', 'in place'],
      ['admins deployers', 'in place', 'With releases in the stack, locking out whoever plans is refused.'],
      ['coreAddons', 'in place', 'As for an `Addon`. Turning one off uninstalls it.'],
      ['autoMode zonalShift', 'in place', 'Turn it off with `false`. Leaving it out while it is on is refused.'],
      ['hybridNodes', 'in place'],
      ['version', 'rolls nodes', 'Anything but the live version or the next minor is refused.'],
      ['coreAddons.vpcCni.prefixDelegation', 'rolls nodes', 'Those whose `maxPods` this library sets.'],
      [
        'subnetIds',
        'new before old',
        'Of managed groups that use them. A further zone goes to the nodes only. Losing a zone of the control plane is refused.',
      ],
      ['ipFamily serviceCidr role', 'refused'],
      ['autoMode.nodeRole', 'refused', 'While there are built-in pools.'],
      ['autoMode.storageKmsKeyArn', 'in place', 'When a key is added. Changing or removing it is refused.'],
      ['kmsKeyArn', 'refused', 'But for adding a key, which is in place.'],
      [
        'hybridNodes.nodeCidrs hybridNodes.podCidrs',
        'refused',
        'Until they have been changed with the AWS CLI. So is adding or removing `hybridNodes`.',
      ],
      ['controlPlaneSubnetIds', 'in place', "Within the control plane's zones. Gaining or losing a zone is refused."],
      ['controlPlaneTier', 'in place', 'Leaving it out keeps the tier. To stop paying for one, state `standard`.'],
      ['authenticationMode', 'refused', 'But for a stated `API` after `API_AND_CONFIG_MAP`, which is in place.'],
      [
        'coreAddons.vpcCni.podSubnetIds coreAddons.vpcCni.podSecurityGroups',
        'rolls nodes',
        'When it is turned on or off, after the CNI is updated. Other subnets are in place, and reach new nodes.',
      ],
    ],
  },
  {
    title: 'Existing clusters',
    constructs: EXISTING,
    rows: [
      ['podIdentityAgent oidcProviderArn cniHasOwnRole', 'in place', 'Of roles.'],
      ['version', 'rolls nodes', 'Upgrade the control plane first.'],
      ['prefixDelegation', 'rolls nodes'],
      ['podSubnetIds podSecurityGroups', 'rolls nodes', 'When it is turned on or off.'],
    ],
  },
  {
    title: 'Cluster.fromAttributes',
    constructs: ['Cluster.fromAttributes'],
    rows: [
      ['vpcId', 'nothing', "But for the load balancer controller's values."],
      ['endpoint certificateAuthority serviceCidr ipFamily securityGroupId', 'rolls nodes'],
      ['subnetIds', 'new before old', 'Of managed groups that use them.'],
    ],
  },
  {
    title: 'AccessEntry',
    constructs: ['AccessEntry'],
    rows: [
      ['principalArn access policyName kubernetesGroups', 'in place'],
      ['namespaces', 'old before new'],
      ['username', 'in place', 'Leaving it out keeps the name.'],
      ['nodeType', 'refused', 'To add or remove it, delete the entry in one apply and declare it in the next.'],
    ],
  },
  {
    title: 'OidcIdentityProvider',
    constructs: ['OidcIdentityProvider'],
    rows: [
      ['tags', 'in place'],
      [
        'issuerUrl clientId name usernameClaim usernamePrefix groupsClaim groupsPrefix requiredClaims',
        'old before new',
        'Its users cannot sign in meanwhile, which takes many minutes. IAM principals can.',
      ],
    ],
  },
  {
    title: 'WorkloadIdentity, Addon and HelmController',
    constructs: ['WorkloadIdentity', 'Addon', 'HelmController'],
    rows: [
      ['permissions policyJson permissionsBoundary', 'in place'],
      ['sessionTags', 'in place', 'Restart your pods.'],
      ['targetRoleArn', 'in place', 'Restart your pods. Removing it is refused.'],
    ],
  },
  {
    title: 'WorkloadIdentity',
    constructs: ['WorkloadIdentity'],
    rows: [
      ['statements managedPolicyArns tags', 'in place'],
      ['identity role', 'in place', 'Restart your pods, which read their role at start.'],
      ['namespace serviceAccountName roleName', 'new before old', 'Restart your pods.'],
    ],
  },
  {
    title: 'Addon',
    constructs: ['Addon'],
    rows: [
      ['version configuration preserve tags statements managedPolicyArns bucketArns role', 'in place'],
      ['configurationText', 'in place'],
      [
        'hasOwnRole podIdentityRoles',
        'in place',
        'Restart its pods. To move an association in or out of the add-on, remove it in one apply and add it in the next.',
      ],
      ['defaultStorageClass', 'in place', 'Volumes are not touched.'],
      ['identity', 'in place', 'Leaving IRSA is refused until the AWS CLI has taken the role from the add-on.'],
      ['namespace serviceAccountName roleName', 'new before old', 'Of its Pod Identity association, or its role.'],
      [
        'kmsKeyArn',
        'old before new',
        'Of its StorageClass, when a key is added. Changing or removing it is refused, since volumes still use it.',
      ],
      ['name', 'refused'],
    ],
  },
  {
    title: 'Capability',
    constructs: ['Capability'],
    rows: [
      ['statements permissions policyJson managedPolicyArns accessPolicyNames tags argoCd', 'in place'],
      ['role', 'in place', 'The new role is granted `accessPolicyNames` before the old one loses them.'],
      ['type name argoCd.namespace argoCd.identityCenterArn argoCd.identityCenterRegion', 'refused'],
    ],
  },
];
