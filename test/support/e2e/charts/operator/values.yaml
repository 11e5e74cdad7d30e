serviceAccount: {}
crds: {}
