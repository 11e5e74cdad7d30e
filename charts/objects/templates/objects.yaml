{{- /* No tpl: the objects hold users' text. JSON, because Helm deletes "<no value>" from YAML output. */ -}}
{{- range concat (.Values.objects | default list) (.Values.secrets | default list) }}
{{- if $.Values.adoptsOnlyKept }}{{ include "refuseStranger" (list $.Release .) }}{{ end }}
{{- if and $.Release.IsUpgrade (has .kind ($.Values.keptCustomKinds | default list)) }}{{ include "refuseLateTakeover" (list $.Release .) }}{{ end }}
---
{{ toJson . | replace "\u0085" "\\u0085" | replace "\u007f" "\\u007f" }}
{{- if and (eq (toString .apiVersion) "storage.k8s.io/v1") (eq (toString .kind) "StorageClass") }}{{ include "remakeClass" (list $.Release .) }}{{ end }}
{{- end }}
