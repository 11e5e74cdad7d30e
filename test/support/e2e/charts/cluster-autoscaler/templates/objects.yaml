{{- $values := .Values }}
{{- $app := $values.nameOverride | default "aws-cluster-autoscaler" }}
{{- $name := $values.fullnameOverride | default (eq $app .Release.Name | ternary $app (print .Release.Name "-" $app)) }}
{{- $account := $values.rbac.serviceAccount.name | default $name }}
{{- $instance := dict "app.kubernetes.io/instance" .Release.Name }}
{{- $labels := merge dict $instance ($values.additionalLabels | default dict) }}
{{- $selector := merge dict $instance ($values.podLabels | default dict) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  labels: {{ toJson $labels }}
  annotations:
    {{- /* Trap: keys and values are templates, and what they give is printed bare. */}}
    {{- range $key, $text := $values.rbac.serviceAccount.annotations }}
    {{ tpl $key $ }}: {{ tpl $text $ }}
    {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  annotations:
    {{- range $key, $text := $values.rbac.annotations }}
    {{ tpl $key $ }}: {{ tpl $text $ }}
    {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  annotations: {{ toJson $values.service.annotations }}
  labels: {{ merge dict $labels ($values.service.labels | default dict) | toJson }}
spec:
  selector: {{ toJson $instance }}
  ports: [{ port: 8085 }]
{{- /* Trap: no priorities without the expander that reads them. */}}
{{- if and $values.expanderPriorities ($values.extraArgs.expander | default "" | splitList "," | has "priority") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  annotations: {{ toJson $values.priorityConfigMapAnnotations }}
data:
  priorities: |-
    {{- if kindIs "string" $values.expanderPriorities }}
    {{- nindent 4 $values.expanderPriorities }}
    {{- else }}
    {{- range $priority, $patterns := $values.expanderPriorities }}
    {{ int $priority }}: {{ toJson $patterns }}
    {{- end }}
    {{- end }}
{{- end }}
{{- /* Trap: no Deployment, and no error, without a cluster name. */}}
{{- if $values.autoDiscovery.clusterName }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
  {{- /* Trap, in every map printed whole: a boolean or a number stays one, which Kubernetes refuses. */}}
  annotations: {{ toJson $values.deployment.annotations }}
spec:
  replicas: {{ $values.replicaCount }}
  strategy: {{ toJson $values.updateStrategy }}
  selector:
    {{- /* Trap: pod labels join the selector, which can never change. */}}
    matchLabels: {{ $values.deployment.selector | default $selector | toJson }}
  template:
    metadata:
      labels: {{ merge dict $selector $labels (dict "app.kubernetes.io/name" $app) | toJson }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      serviceAccountName: {{ $account }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      affinity: {{ toJson $values.affinity }}
      topologySpreadConstraints: {{ toJson $values.topologySpreadConstraints }}
      priorityClassName: {{ toJson $values.priorityClassName }}
      hostNetwork: {{ toJson $values.hostNetwork }}
      containers:
        - name: {{ $app }}
          image: {{ print $values.image.repository ":" $values.image.tag | quote }}
          ports: [{ containerPort: 8085 }]
          resources: {{ toJson $values.resources }}
          command:
            - ./cluster-autoscaler
            - --cloud-provider={{ $values.cloudProvider }}
            - --namespace={{ .Release.Namespace }}
            - --node-group-auto-discovery=asg:tag={{ tpl ($values.autoDiscovery.tags | join ",") $ }}
            {{- /* Traps: a key ends at its first underscore, and values are printed bare, a million as 1e+06. */}}
            {{- range $key, $value := $values.extraArgs }}
            - --{{ splitList "_" $key | first }}{{ if ne (kindOf $value) "invalid" }}={{ $value }}{{ end }}
            {{- end }}
            {{- range $argument := $values.customArgs }}
            - {{ $argument }}
            {{- end }}
          env:
            {{- with tpl $values.awsRegion $ }}
            - { name: AWS_REGION, value: "{{ . }}" }
            {{- end }}
            {{- /* Trap: quoted, but not escaped. */}}
            {{- range $key, $value := $values.extraEnv }}
            - { name: {{ $key }}, value: "{{ $value }}" }
            {{- end }}
{{- end }}
