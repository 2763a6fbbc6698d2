apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "tfaas.name" . }}-worker
  labels:
    {{- include "tfaas.labels" . | nindent 4 }}
spec:
  {{- if not .Values.workers.autoscaling.enabled }}
  replicas: {{ .Values.workers.replicas }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "tfaas.selector" . | nindent 6 }}
      app.kubernetes.io/component: worker
  template:
    {{- include "tfaas.pod" (dict "root" . "role" "worker") | nindent 4 }}
