# Plain TCP to every node, as TLS must end inside the enclave. Metrics have no authentication, and so are left out.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tfaas.name" . }}
  labels:
    {{- include "tfaas.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "tfaas.selector" . | nindent 4 }}
  ports:
    - { name: tls, port: {{ .Values.service.port }}, targetPort: tls }
