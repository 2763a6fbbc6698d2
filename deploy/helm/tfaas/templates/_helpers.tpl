{{/* Short enough for the names and labels that Kubernetes derives from it. */}}
{{- define "tfaas.name" -}}
{{- ternary .Release.Name (printf "%s-tfaas" .Release.Name) (contains "tfaas" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{- define "tfaas.selector" -}}
app.kubernetes.io/name: tfaas
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tfaas.labels" -}}
{{ include "tfaas.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The options that both make a realm and say which one to join. */}}
{{- define "tfaas.terms" -}}
{{- with .Values.realm -}}
{{- if eq (empty .council) (not .noCouncil) -}}
{{- fail "Set realm.council and realm.threshold, or else realm.noCouncil=true for a realm that can never be upgraded." -}}
{{- end -}}
{{- if and .council (or (lt (int .threshold) 1) (gt (int .threshold) (len .council))) -}}
{{- fail "Set realm.threshold to how many of realm.council must approve an upgrade." -}}
{{- end -}}
{{- if .council }}--council {{ join "," .council }} --threshold {{ .threshold }}{{ end -}}
{{- if .tenant }} --tenant {{ .tenant }}{{ end -}}
{{- end -}}
{{- end -}}
