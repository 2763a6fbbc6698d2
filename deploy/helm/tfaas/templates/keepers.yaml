apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "tfaas.name" . }}-keeper
  labels:
    {{- include "tfaas.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.keepers.replicas }}
  serviceName: {{ include "tfaas.name" . }}
  # Any keeper must be able to come back while another is lost.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "tfaas.selector" . | nindent 6 }}
      app.kubernetes.io/component: keeper
  template:
    {{- include "tfaas.pod" (dict "root" . "role" "keeper") | nindent 4 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.keepers.storageClassName }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.keepers.storage }}
