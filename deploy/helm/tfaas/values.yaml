# See docs/platforms.md.

image:
  # Required: where you have pushed what deploy/Dockerfile builds.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullSecrets: []

# Required: the name of a Secret with these keys.
#   store                   the URL for --store
#   key                     the operator's TFAAS_KEY, with which nodes join
#   emulated-platform.key   unless the mode is sgx: the development root that all nodes share
secret: ""

# sgx, or else gramine or emulated, which hide nothing from whoever runs the cluster.
mode: sgx
# The enclave's budget. On hardware it picks the enclave's size, which the realm is sealed to.
memoryMb: 2048

# Fixed for good at the first start.
realm:
  # Required: the members' public keys and a threshold, or else noCouncil.
  council: []
  threshold: 0
  noCouncil: false
  tenant: ""
  # Besides the Service's own name.
  tlsNames: []

# The ids of those who may deploy, besides the operator.
providers: []
# Further options of `tfaas host start`, such as ["--pccs", "https://pccs.example"].
extraArgs: []

sgx:
  # What each pod asks of Intel's device plugin.
  epc: 512Mi
  # The group that owns /dev/sgx_enclave on the machines, unless anyone may open it.
  groups: []

# Nodes that keep the realm, sealed to their CPUs, when all else is down.
keepers:
  replicas: 2
  # Use a class whose volumes stay on one machine.
  storageClassName: ""
  storage: 4Gi

# Nodes that keep nothing, and join at each start.
workers:
  # Without autoscaling.
  replicas: 1
  autoscaling:
    enabled: true
    minReplicas: 1
    maxReplicas: 8
    cpuPercent: 70

service:
  type: ClusterIP
  port: 8443
  annotations: {}

# Under Gramine, time on a core that is throttled counts against a function's cpuMs. So there is no limit on CPU.
resources:
  requests:
    cpu: "1"
    memory: 4Gi
  limits:
    memory: 4Gi

nodeSelector: {}
tolerations: []
