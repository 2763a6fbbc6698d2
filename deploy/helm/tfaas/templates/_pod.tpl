{{/* One node. Takes the chart's context as `root`, and "keeper" or "worker" as `role`. */}}
{{- define "tfaas.pod" -}}
{{- $role := .role -}}
{{- with .root -}}
{{- $name := include "tfaas.name" . -}}
{{- $service := printf "%s.%s.svc" $name .Release.Namespace -}}
{{- $secret := required "Set secret to the name of a Secret with the keys store and key." .Values.secret -}}
{{- $isSgx := eq .Values.mode "sgx" -}}
{{- $resources := deepCopy .Values.resources -}}
{{- if $isSgx -}}
{{- $devices := dict "sgx.intel.com/epc" .Values.sgx.epc "sgx.intel.com/enclave" 1 -}}
{{- $resources = merge $resources (dict "limits" $devices "requests" (deepCopy $devices)) -}}
{{- end -}}
metadata:
  labels:
    {{- include "tfaas.labels" . | nindent 4 }}
    app.kubernetes.io/component: {{ $role }}
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "9090"
    {{- if $isSgx }}
    # Intel's webhook then mounts the socket of the machine's aesmd.
    sgx.intel.com/quote-provider: aesmd
    {{- end }}
spec:
  automountServiceAccountToken: false
  # Its variables would begin with TFAAS_.
  enableServiceLinks: false
  # The pause below, and 35 s to drain.
  terminationGracePeriodSeconds: 45
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: {{ toJson .Values.sgx.groups }}
    seccompProfile:
      type: RuntimeDefault
  imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
  {{- if and $isSgx (eq $role "keeper") }}
  # Keepers on one CPU would be lost together.
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              {{- include "tfaas.selector" . | nindent 14 }}
              app.kubernetes.io/component: keeper
  {{- end }}
  containers:
    - name: tfaas
      image: "{{ required "Set image.repository to where you have pushed the image." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
      command:
        - /bin/sh
        - -c
        - |
          {{- .Files.Get "files/start.sh" | nindent 10 }}
        - start.sh
      args: {{ concat (list "--listen" "0.0.0.0:8443" "--metrics" "0.0.0.0:9090") .Values.extraArgs | toJson }}
      env:
        - { name: DATA_DIR, value: /srv/tfaas/data }
        - { name: SECRET_DIR, value: /etc/tfaas }
        - { name: MODE, value: {{ .Values.mode | quote }} }
        - { name: MEMORY_MB, value: {{ .Values.memoryMb | int | quote }} }
        - { name: TERMS, value: {{ include "tfaas.terms" . | quote }} }
        - name: INIT_OPTIONS
          value: "{{ if .Values.realm.noCouncil }}--no-council {{ end }}--tls-name {{ join " --tls-name " (prepend .Values.realm.tlsNames $service) }}"
        - { name: PROVIDERS, value: {{ join " " .Values.providers | quote }} }
        - { name: PEER, value: "{{ $service }}:{{ .Values.service.port }}" }
        - { name: FIRST_KEEPER, value: "{{ $name }}-keeper-0" }
        - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
        - { name: TFAAS_STORE, valueFrom: { secretKeyRef: { name: {{ $secret | quote }}, key: store } } }
        - { name: TFAAS_KEY, valueFrom: { secretKeyRef: { name: {{ $secret | quote }}, key: key } } }
      ports:
        - { name: tls, containerPort: 8443 }
        - { name: metrics, containerPort: 9090 }
      # Under Gramine, making or joining a realm and then starting can take minutes.
      startupProbe:
        httpGet: { path: /readyz, port: metrics }
        periodSeconds: 2
        failureThreshold: 150
      readinessProbe:
        httpGet: { path: /readyz, port: metrics }
        periodSeconds: 2
      livenessProbe:
        httpGet: { path: /healthz, port: metrics }
        timeoutSeconds: 5
      # The host closes its port at the signal, so the Service must have let go of it by then.
      lifecycle:
        preStop:
          exec:
            command: [sleep, "5"]
      resources: {{ toJson $resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - { name: data, mountPath: /srv/tfaas }
        - { name: tmp, mountPath: /tmp }
        {{- if not $isSgx }}
        - { name: secret, mountPath: /etc/tfaas, readOnly: true }
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: {} }
    {{- if eq $role "worker" }}
    - { name: data, emptyDir: {} }
    {{- end }}
    {{- if not $isSgx }}
    - name: secret
      secret:
        secretName: {{ $secret | quote }}
        items: [{ key: emulated-platform.key, path: emulated-platform.key }]
    {{- end }}
{{- end -}}
{{- end -}}
