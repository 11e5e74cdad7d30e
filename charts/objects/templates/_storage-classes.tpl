{{- /* What Kubernetes lets no StorageClass change, with its defaults. */ -}}
{{- define "fixedFields" }}
{{- toJson (list .provisioner (.parameters | default dict) (.reclaimPolicy | default "Delete") (.volumeBindingMode | default "Immediate")) }}
{{- end }}

{{- /* Helm deletes a hook's namesake and then the hook, so it finds no class and makes one anew. Volumes are not touched. */ -}}
{{- define "remakeClass" }}
{{- $release := first . }}
{{- $class := last . }}
{{- if ne (dig "metadata" "annotations" "helm.sh/resource-policy" "" $class) "keep" }}
{{- /* A rollback runs the hooks of the revision that it returns to, which cannot know what changed since. */}}
{{- $events := list "pre-rollback" }}
{{- with and $release.IsUpgrade (lookup $class.apiVersion $class.kind "" $class.metadata.name) }}
{{- $isOwn := eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $release.Name }}
{{- if and $isOwn (ne (include "fixedFields" .) (include "fixedFields" $class)) }}{{ $events = append $events "pre-upgrade" }}{{ end }}
{{- end }}
{{- $annotations := dict "helm.sh/hook" (join "," $events) "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
---
{{ set (omit $class "metadata") "metadata" (dict "name" $class.metadata.name "annotations" $annotations) | toJson }}
{{- end }}
{{- end }}
