{{- $name := .Release.Name }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ dict "name" .Values.serviceAccount.name "annotations" .Values.serviceAccount.annotations | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ $name }} }
spec:
  selector: { matchLabels: { app: {{ $name }} } }
  template:
    metadata: { labels: { app: {{ $name }} } }
    spec:
      serviceAccountName: {{ .Values.serviceAccount.name }}
      containers: [{ name: {{ $name }}, image: example.com/{{ $name }} }]
{{- /* Trap: cert-manager's chart brings no CRD unless it is asked to. */}}
{{- $kinds := dict "external-secrets" "ClusterSecretStore" "cert-manager" (ternary "ClusterIssuer" "" (.Values.crds.enabled | default false)) }}
{{- with get $kinds $name }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: {{ lower . }}s.{{ $name }}.io }
spec:
  group: {{ $name }}.io
  scope: Cluster
  names: { kind: {{ . }}, plural: {{ lower . }}s }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } }
{{- end }}
