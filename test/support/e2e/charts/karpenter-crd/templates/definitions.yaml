{{- range $path, $_ := .Files.Glob "upstream/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- else }}
{{- /* Without upstream's files: these take any fields, and hold objects to none of Karpenter's rules. */}}
{{- range .Values.definitions }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ .plural }}.{{ .group }}
spec:
  group: {{ .group }}
  scope: Cluster
  names: { kind: {{ .kind }}, plural: {{ .plural }} }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
{{- end }}
