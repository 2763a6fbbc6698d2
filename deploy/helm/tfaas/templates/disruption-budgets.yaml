{{- range $role := list "keeper" "worker" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "tfaas.name" $ }}-{{ $role }}
  labels:
    {{- include "tfaas.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "tfaas.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
