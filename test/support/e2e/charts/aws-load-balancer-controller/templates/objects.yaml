{{- $values := .Values }}
{{- $name := $values.fullnameOverride | default (contains .Chart.Name .Release.Name | ternary .Release.Name (print .Release.Name "-" .Chart.Name)) }}
{{- $account := $values.serviceAccount.name | default $name }}
{{- $instance := dict "app.kubernetes.io/instance" .Release.Name }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  annotations: {{- tpl (toYaml ($values.serviceAccount.annotations | default dict)) $ | nindent 4 }}
---
{{- with $values.podDisruptionBudget }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
spec: {{ merge (dict "selector" (dict "matchLabels" $instance)) . | toJson }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  annotations: {{ toJson $values.deploymentAnnotations }}
spec:
  replicas: {{ $values.replicaCount }}
  strategy: {{ toJson $values.updateStrategy }}
  selector:
    matchLabels: {{ toJson $instance }}
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" .Chart.Name) $instance ($values.podLabels | default dict) | toJson }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      serviceAccountName: {{ $account }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      topologySpreadConstraints: {{ toJson $values.topologySpreadConstraints }}
      priorityClassName: {{ toJson $values.priorityClassName }}
      hostNetwork: {{ toJson $values.hostNetwork }}
      {{- if $values.affinity }}
      affinity: {{ toJson $values.affinity }}
      {{- else }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: {{ toJson $instance }} } }
      {{- end }}
      containers:
        - name: {{ .Chart.Name }}
          image: {{ $values.image.repository }}:{{ $values.image.tag | default (print "v" .Chart.Version) }}
          ports: [{ containerPort: 9443 }, { containerPort: 8080 }]
          resources: {{ toJson $values.resources }}
          env:
            {{- range $variable, $text := $values.env }}
            - { name: {{ $variable }}, value: "{{ $text }}" }
            {{- end }}
          args:
            - --cluster-name={{ tpl (required "clusterName is required" $values.clusterName) $ }}
            {{- range $flag, $value := dict "aws-region" $values.region "aws-vpc-id" $values.vpcId }}
            {{- with $value }}
            - --{{ $flag }}={{ tpl . $ }}
            {{- end }}
            {{- end }}
