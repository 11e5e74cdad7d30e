{{- $values := .Values }}
{{- $name := $values.fullnameOverride | default (contains "karpenter" .Release.Name | ternary .Release.Name (print .Release.Name "-karpenter")) }}
{{- $account := $values.serviceAccount.name | default $name }}
{{- $instance := dict "app.kubernetes.io/instance" .Release.Name }}
{{- /* A rule that names no pods is about the chart's own. */}}
{{- $rules := concat ($values.topologySpreadConstraints | default list) (dig "podAntiAffinity" "requiredDuringSchedulingIgnoredDuringExecution" list ($values.affinity | default dict)) }}
{{- range $rule := $rules }}
{{- $_ := set $rule "labelSelector" ($rule.labelSelector | default (dict "matchLabels" $instance)) }}
{{- end }}
{{- $image := $values.controller.image }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
  annotations: {{ toJson $values.serviceAccount.annotations }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  annotations: {{ toJson $values.additionalAnnotations }}
spec:
  replicas: {{ $values.replicas }}
  strategy: {{ toJson $values.strategy }}
  selector:
    matchLabels: {{ toJson $instance }}
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" .Chart.Name) $instance ($values.podLabels | default dict) | toJson }}
      annotations: {{ toJson $values.podAnnotations }}
    spec:
      serviceAccountName: {{ $account }}
      dnsPolicy: {{ $values.dnsPolicy }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      affinity: {{ toJson $values.affinity }}
      topologySpreadConstraints: {{ toJson $values.topologySpreadConstraints }}
      priorityClassName: {{ toJson $values.priorityClassName }}
      hostNetwork: {{ toJson $values.hostNetwork }}
      containers:
        - name: controller
          image: {{ $image.repository }}:{{ $image.tag | default .Chart.Version }}{{ with $image.digest }}@{{ . }}{{ end }}
          ports: [{ containerPort: 8080 }, { containerPort: 8081 }]
          resources: {{ toJson $values.controller.resources }}
          env:
            {{- $_ := required "settings.clusterName is required" $values.settings.clusterName }}
            {{- /* Trap: each setting is a template, quoted but not escaped. */}}
            {{- range $key, $value := omit $values.settings "featureGates" "awsFeatureGates" }}
            {{- if $value }}
            - { name: {{ snakecase $key | upper }}, value: "{{ tpl (toString $value) $ }}" }
            {{- end }}
            {{- end }}
            {{- range $variable := $values.controller.env }}
            - {{ toJson $variable }}
            {{- end }}
