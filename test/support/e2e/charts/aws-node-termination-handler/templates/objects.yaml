{{- $name := .Values.fullnameOverride | default .Release.Name }}
{{- $account := .Values.serviceAccount.name | default $name }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ dict "name" $account "annotations" .Values.serviceAccount.annotations | toJson }}
{{- /* Trap: without this switch the real chart ignores the queue and runs a DaemonSet. */}}
{{- if .Values.enableSqsTerminationDraining }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ $name }} }
spec:
  replicas: {{ .Values.replicas }}
  strategy: {{ toJson .Values.strategy }}
  selector: { matchLabels: { app: {{ $name }} } }
  template:
    metadata: { labels: { app: {{ $name }}, app.kubernetes.io/name: {{ .Chart.Name }} }, annotations: {{ toJson .Values.podAnnotations }} }
    spec:
      tolerations: {{ toJson .Values.tolerations }}
      serviceAccountName: {{ $account }}
      nodeSelector: {{ merge dict (.Values.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toJson }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}
      priorityClassName: {{ toJson .Values.priorityClassName }}
      containers:
        - name: {{ .Chart.Name }}
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          resources: {{ toJson .Values.resources }}
          env:
            - { name: AWS_REGION, value: {{ toJson .Values.awsRegion }} }
            - { name: QUEUE_URL, value: {{ toJson .Values.queueURL }} }
            - { name: MANAGED_TAG, value: {{ toJson .Values.managedTag }} }
            - { name: NODE_TERMINATION_GRACE_PERIOD, value: {{ quote .Values.nodeTerminationGracePeriod }} }
{{- end }}
