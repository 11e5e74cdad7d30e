{{- /* Helm takes over all of a release's objects or none. This puts its check back for those that are not kept. */ -}}
{{- define "refuseStranger" }}
{{- $release := first . }}
{{- $object := last . }}
{{- if ne (dig "metadata" "annotations" "helm.sh/resource-policy" "" $object) "keep" }}
{{- with lookup $object.apiVersion $object.kind ($object.metadata.namespace | default $release.Namespace) $object.metadata.name }}
{{- if ne (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $release.Name }}
{{- fail (printf "%s %s exists and is not this release's. To take it over, give it the annotation helm.sh/resource-policy: keep." $object.kind $object.metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- /* In an upgrade Helm claims a custom resource without writing to it, and so would later delete one that is kept. */ -}}
{{- define "refuseLateTakeover" }}
{{- $release := first . }}
{{- $object := last . }}
{{- with lookup $object.apiVersion $object.kind ($object.metadata.namespace | default $release.Namespace) $object.metadata.name }}
{{- $isOwn := eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $release.Name }}
{{- if not (or $isOwn (eq (dig "metadata" "annotations" "helm.sh/resource-policy" "" .) "keep")) }}
{{- fail (printf "%s %s exists, and Helm takes over a custom resource only when it installs. Declare it in a new KubernetesObjects." $object.kind $object.metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
